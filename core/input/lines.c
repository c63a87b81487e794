#include "core/input/lines.h"

#include "core/input/decode.h"
#include "core/input/read_ahead.h"

/* Small enough to stay in the core's cache between the decoder and the parser. */
#define BLOCK_SIZE ((size_t)64 * 1024)
/* Before this much text, a thread would cost more than it saves. */
#define READ_AHEAD_AFTER_BYTES ((size_t)4 * 1024 * 1024)

struct line_reader {
    const char *text; /* of the current block */
    const uint32_t *next_end, *last_end;
    size_t line_start;

    struct block_source source;
    struct block own_block;
    struct read_ahead *ahead;
    bool wants_read_ahead, finished;
    size_t text_bytes;
    int64_t consumed;
};

/* The last reader's block, which is already paged in. */
static _Thread_local struct block spare_block;

struct line_reader *line_reader_new(const struct log *log, bool read_ahead)
{
    struct line_reader *reader = xcalloc(1, sizeof *reader);

    reader->source.parts.log = log;
    reader->wants_read_ahead = read_ahead;
    reader->own_block = spare_block;
    spare_block = (struct block){0};
    return reader;
}

static int next_block(struct line_reader *reader, struct err *err)
{
    const struct block *block = &reader->own_block;

    if (reader->finished)
        return 0;
    if (reader->wants_read_ahead && reader->text_bytes >= READ_AHEAD_AFTER_BYTES) {
        reader->wants_read_ahead = false;
        block_release(&reader->own_block);
        reader->ahead = read_ahead_start(&reader->source);
    }

    int rc = reader->ahead ? read_ahead_next(reader->ahead, &block, err)
                           : block_fill(&reader->own_block, BLOCK_SIZE, &reader->source, err);

    if (rc <= 0) {
        reader->finished = true;
        reader->consumed = part_reader_consumed(&reader->source.parts);
        return rc;
    }
    reader->text = block->text;
    reader->next_end = block->line_ends.items;
    reader->last_end = block->line_ends.items + block->line_ends.len;
    reader->line_start = 0;
    reader->text_bytes += reader->last_end[-1];
    reader->consumed = block->consumed;
    return 1;
}

int line_reader_next(struct line_reader *reader, struct str *line, struct err *err)
{
    if (UNLIKELY(reader->next_end == reader->last_end)) {
        int rc = next_block(reader, err);

        if (rc <= 0)
            return rc;
    }

    const char *start = reader->text + reader->line_start;
    size_t end = *reader->next_end++;

    if (UNLIKELY(memcmp(start, BYTE_ORDER_MARK.at, BYTE_ORDER_MARK.len) == 0))
        start += BYTE_ORDER_MARK.len;
    *line = str_between(start, reader->text + end);
    reader->line_start = end + 1;
    return 1;
}

bool line_reader_was_cut(const struct line_reader *reader)
{
    return reader->finished && reader->source.parts.was_cut;
}

const char *line_reader_remark(const struct line_reader *reader)
{
    return reader->finished ? reader->source.parts.remark : NULL;
}

bool line_reader_is_foreign(const struct line_reader *reader)
{
    return reader->finished && reader->source.parts.is_foreign;
}

int64_t line_reader_consumed(const struct line_reader *reader)
{
    return reader->consumed;
}

void line_reader_free(struct line_reader *reader)
{
    if (!reader)
        return;
    read_ahead_stop(reader->ahead);
    part_reader_release(&reader->source.parts);
    buf_release(&reader->source.unfinished_line);
    if (spare_block.text || block_is_oversized(&reader->own_block))
        block_release(&reader->own_block);
    else
        spare_block = reader->own_block;
    free(reader);
}
