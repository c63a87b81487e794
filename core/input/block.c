#include "core/input/block.h"

#include "core/base/number.h"
#include "core/input/limits.h"
#include "core/json/padding.h"

#define LINE_LIMIT ((size_t)LINE_LIMIT_MIB * MIB)
#define OVERSIZED_BYTES ((size_t)4 * MIB)
/* Every read has room for a whole block of Spark's lz4, snappy or lzf, which saves it a copy. */
#define SPARE_ROOM ((size_t)64 * 1024)

static void reserve(struct block *block, size_t len)
{
    if (block->text && len + LINE_PADDING <= block->cap)
        return;
    block->cap = MAX(len, MIN(2 * block->cap, LINE_LIMIT)) + LINE_PADDING;
    block->text = xrealloc(block->text, block->cap, 1);
}

static void find_line_ends(struct block *block, size_t from, size_t to)
{
    const char *end = block->text + to;

    for (const char *at = block->text + from; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        VEC_PUSH(block->line_ends, (uint32_t)(at - block->text));
}

int block_fill(struct block *block, size_t size, struct block_source *source, struct err *err)
{
    struct buf *unfinished = &source->unfinished_line;
    size_t len = unfinished->len;
    ssize_t got = 1;

    if (block_is_oversized(block))
        block_release(block);
    block->line_ends.len = 0;
    reserve(block, MAX(len, size) + SPARE_ROOM);
    memcpy(block->text, buf_text(unfinished), len);
    while (got && (len < size || !block->line_ends.len)) {
        size_t room = (len < size ? size - len : 0) + SPARE_ROOM;

        reserve(block, len + room);
        got = part_reader_read(&source->parts, block->text + len, room, err);
        if (got < 0)
            return -1;
        find_line_ends(block, len, len + (size_t)got);
        len += (size_t)got;
        if ((block->line_ends.len ? block->line_ends.items[0] : len) > LINE_LIMIT) {
            err_describe(err, "a line is past the line length limit of %d MiB", LINE_LIMIT_MIB);
            return part_reader_blame(&source->parts, err);
        }
    }
    block->consumed = part_reader_consumed(&source->parts);
    if (!block->line_ends.len)
        return 0;

    size_t whole_len = (size_t)block->line_ends.items[block->line_ends.len - 1] + 1;

    buf_reset(unfinished);
    buf_add(unfinished, block->text + whole_len, len - whole_len);
    memset(block->text + whole_len, 0, LINE_PADDING);
    return 1;
}

bool block_is_oversized(const struct block *block)
{
    return block->cap > OVERSIZED_BYTES;
}

void block_release(struct block *block)
{
    free(block->text);
    VEC_RELEASE(block->line_ends);
    *block = (struct block){0};
}
