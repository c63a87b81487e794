#include "core/model/packed.h"

#define FIRST_CHUNK ((size_t)32)
#define LARGEST_CHUNK ((size_t)4096)

void packed_grow(struct packed *stream, struct arena *arena, size_t bytes)
{
    struct packed_chunk *last = stream->tail;
    size_t size = last ? MIN(2 * (size_t)last->size, LARGEST_CHUNK) : FIRST_CHUNK;

    size = MAX(size, bytes);

    struct packed_chunk *chunk = arena_alloc(arena, sizeof *chunk + size);

    *chunk = (struct packed_chunk){.size = (uint32_t)size};
    if (last) {
        last->used = (uint32_t)(stream->at - last->bytes);
        last->next = chunk;
    } else {
        stream->head = chunk;
    }
    stream->tail = chunk;
    stream->at = chunk->bytes;
    stream->end = chunk->bytes + size;
}
