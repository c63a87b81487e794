/* Blocks of whole lines. Text is decompressed straight into a block, and its lines are handed out
 * from there; only the unfinished line at a block's end is copied, to the start of the next. */
#ifndef CORE_INPUT_BLOCK_H
#define CORE_INPUT_BLOCK_H

#include "core/input/parts.h"

/* Zeroed means empty. */
struct block {
    char *text;
    size_t cap;
    VEC(uint32_t) line_ends; /* where each '\n' is; LINE_PADDING readable bytes follow the last */
    int64_t consumed;        /* stored bytes taken up to here */
};

struct block_source {
    struct part_reader parts;
    struct buf unfinished_line;
};

/* Refills `block` with about `size` bytes, or more for a long line. 1, or 0 at the end, or -1. */
int block_fill(struct block *block, size_t size, struct block_source *source, struct err *err);
/* Whether a very long line has grown it. */
bool block_is_oversized(const struct block *block);
void block_release(struct block *block);

#endif
