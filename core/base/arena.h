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

/* Aligned to 8 bytes, and not cleared. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_zeroed(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *bytes, size_t size)
    __attribute__((returns_nonnull));
/* A terminated copy; NULL for a slice that has no text. */
char *arena_text(struct arena *arena, struct str slice);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Drops the contents, and keeps the memory for the next. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

#endif
