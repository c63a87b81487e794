/* Bump allocation for things that die together. Zeroed means empty; addresses never move. */
#ifndef CORE_BASE_ARENA_H
#define CORE_BASE_ARENA_H

#include "core/base/alloc.h"
#include "core/base/str.h"

struct arena {
    struct arena_block *blocks, *spare_blocks;
    char *next;
    size_t room;
    size_t used_bytes;
};

#define ARENA_ALIGNED(size) ((MAX(size, 1) + 7) & ~(size_t)7)

void *arena_alloc_slowly(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* Aligned to 8 bytes, and not cleared. */
static inline void *arena_alloc(struct arena *arena, size_t size)
{
    if (UNLIKELY(size >= arena->room))
        return arena_alloc_slowly(arena, size);
    size = ARENA_ALIGNED(size);
    arena->used_bytes += size;
    arena->next += size;
    arena->room -= size;
    return arena->next - size;
}

static inline void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);

    return size ? memcpy(copy, bytes, size) : copy;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* A terminated copy; NULL for a slice that has no text. */
char *arena_text(struct arena *arena, struct str slice);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Drops the contents, and keeps the memory for the next. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

/* For a VEC whose items are in an arena. It is never released, and grows only through these. */
#define ARENA_RESERVE(arena, vec, total) \
    ((total) > (vec).cap ? (void)((vec).items = arena_grow(arena, (vec).items, &(vec).cap, total, \
                                                           sizeof *(vec).items)) \
                         : (void)0)
#define ARENA_PUSH(arena, vec, ...) \
    (ARENA_RESERVE(arena, vec, (vec).len + 1), (void)((vec).items[(vec).len++] = (__VA_ARGS__)))

void *arena_grow(struct arena *arena, const void *items, size_t *cap, size_t needed,
                 size_t item_size) __attribute__((returns_nonnull));

#endif
