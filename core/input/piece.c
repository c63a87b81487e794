#include "core/input/piece.h"

/* In multiples of `piece_bytes`. */
#define SHORT_LOG 32
#define LONG_LOG_TEXT 2

bool piece_source_is_long(const struct piece_source *source)
{
    return source->text_bytes >= SHORT_LOG * source->piece_bytes;
}

/* These two return what comes after the bytes that they have taken. */
static enum piece_end take_frames(struct piece_source *source, struct piece *piece)
{
    size_t limit = PIECE_FRAME_LIMIT * source->piece_bytes;
    struct str frame;
    int rc = 1;

    while (rc > 0 && piece->frames.len < source->piece_bytes) {
        rc = part_reader_take_frame(&source->parts, limit, &frame, &piece->decoder,
                                    &piece->place.err);
        if (rc > 0)
            buf_add_str(&piece->frames, frame);
    }
    return rc < 0 ? PIECE_ERROR : PIECE_MORE;
}

static enum piece_end take_text(struct piece_source *source, struct piece *piece)
{
    bool is_long = piece_source_is_long(source);
    size_t size = (is_long ? LONG_LOG_TEXT : 1) * source->piece_bytes;
    struct buf *text = &piece->text;
    size_t whole_len = 0;

    buf_add_str(text, buf_str(&source->next_line));
    buf_reset(&source->next_line);
    while (text->len < (whole_len ? size : PIECE_LINE_LIMIT * source->piece_bytes)) {
        /* The extra room takes a whole block of Spark's lz4, which saves that a copy. */
        size_t room = size - MIN(text->len, size) + source->piece_bytes / 2;
        char *to = buf_reserve(text, room);
        ssize_t got = part_reader_read(&source->parts, to, room, &piece->place.err);

        if (got <= 0)
            return got < 0 ? PIECE_ERROR : PIECE_PART_END;

        const char *newline = memrchr(to, '\n', (size_t)got);

        whole_len = newline ? (size_t)(newline + 1 - text->data) : whole_len;
        text->len += (size_t)got;
        source->text_bytes += (size_t)got;
        if (is_long && part_reader_may_have_frame(&source->parts))
            return PIECE_MORE;
    }
    if (whole_len && !part_reader_may_have_frame(&source->parts)) {
        buf_add(&source->next_line, text->data + whole_len, text->len - whole_len);
        text->len = whole_len;
    }
    return PIECE_MORE;
}

void piece_take(struct piece_source *source, struct piece *piece)
{
    struct piece_place *place = &piece->place;

    buf_reset(&piece->text);
    buf_reset(&piece->frames);
    piece->starts_line = !source->may_be_in_line;
    place->part = source->parts.index;
    place->end = PIECE_MORE;
    if (piece_source_is_long(source) && !source->next_line.len)
        place->end = take_frames(source, piece);
    if (place->end == PIECE_MORE && !piece->frames.len)
        place->end = take_text(source, piece);
    source->may_be_in_line = place->end == PIECE_MORE &&
                             (!piece->text.len || piece->text.data[piece->text.len - 1] != '\n');
    if (place->end == PIECE_PART_END && part_reader_is_done(&source->parts))
        place->end = PIECE_LOG_END;
    place->consumed = part_reader_consumed(&source->parts);
}

void piece_release(struct piece *piece)
{
    buf_release(&piece->text);
    buf_release(&piece->frames);
}

void piece_source_release(struct piece_source *source)
{
    part_reader_release(&source->parts);
    buf_release(&source->next_line);
}
