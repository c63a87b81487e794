/* An append-only stream of varints in a chain of arena chunks. Chunks double in size, so a short
 * stream wastes little and a long one is never copied. */
#ifndef CORE_MODEL_PACKED_H
#define CORE_MODEL_PACKED_H

#include "core/base/arena.h"

#define VARINT_MAX ((size_t)10)

struct packed_chunk {
    struct packed_chunk *next;
    uint32_t size;
    uint32_t used; /* set when the chunk is left behind */
    uint8_t bytes[];
};

/* Zeroed means empty. */
struct packed {
    struct packed_chunk *head, *tail;
    uint8_t *at, *end;
};

void packed_grow(struct packed *stream, struct arena *arena, size_t bytes);

/* What is put after one reservation stays in one chunk: it is a record. */
static inline void packed_reserve(struct packed *stream, struct arena *arena, size_t bytes)
{
    if (UNLIKELY((uintptr_t)stream->end - (uintptr_t)stream->at < bytes))
        packed_grow(stream, arena, bytes);
}

/* Adds records that are packed already. */
static inline void packed_put_bytes(struct packed *stream, struct arena *arena,
                                    const uint8_t *bytes, size_t len)
{
    packed_reserve(stream, arena, len);
    stream->at = mempcpy(stream->at, bytes, len);
}

static inline void packed_put(struct packed *stream, int64_t value)
{
    uint64_t bits = (uint64_t)value << 1 ^ -((uint64_t)value >> 63); /* zigzag */
    uint8_t *at = stream->at;

    for (; bits >= 0x80; bits >>= 7)
        *at++ = (uint8_t)(bits | 0x80);
    *at++ = (uint8_t)bits;
    stream->at = at;
}

struct packed_reader {
    const struct packed *stream;
    const struct packed_chunk *next_chunk;
    const uint8_t *at, *end;
};

static inline struct packed_reader packed_read(const struct packed *stream)
{
    return (struct packed_reader){stream, stream->head, NULL, NULL};
}

/* Whether another record follows. Call it before each record. */
static inline bool packed_has_record(struct packed_reader *in)
{
    while (UNLIKELY(in->at == in->end)) {
        const struct packed_chunk *chunk = in->next_chunk;

        if (!chunk)
            return false;
        in->at = chunk->bytes;
        in->end = chunk->next ? chunk->bytes + chunk->used : in->stream->at;
        in->next_chunk = chunk->next;
    }
    return true;
}

static inline int64_t packed_get(struct packed_reader *in)
{
    const uint8_t *at = in->at;
    uint64_t bits = *at & 0x7F;

    for (int shift = 7; *at++ & 0x80; shift += 7)
        bits |= (uint64_t)(*at & 0x7F) << shift;
    in->at = at;
    return (int64_t)(bits >> 1 ^ -(bits & 1));
}

#endif
