/* Cuts a log into pieces that different threads can work on. Spark ends a frame at every flush, so
 * a piece is usually a run of whole frames, still compressed. Where the input has none (gzip, plain
 * text, one huge frame) it is decompressed here, and the piece is text.
 *
 * Where the cuts fall does not depend on the number of threads. */
#ifndef CORE_INPUT_PIECE_H
#define CORE_INPUT_PIECE_H

#include "core/input/parts.h"

/* What comes after a piece. */
enum piece_end { PIECE_MORE, PIECE_PART_END, PIECE_LOG_END, PIECE_ERROR };

struct piece_place {
    enum piece_end end;
    size_t part;      /* its index */
    int64_t consumed; /* stored bytes of the log up to the piece's end */
    struct err err;   /* with PIECE_ERROR; it does not name the part */
};

/* Zeroed means empty. */
struct piece {
    struct buf text, frames; /* one of them is empty */
    decoder_maker *decoder;  /* of `frames` */
    bool starts_line;        /* false also if that is not known */
    struct piece_place place;
};

/* Set `parts.log` and `piece_bytes`, and zero the rest. */
struct piece_source {
    struct part_reader parts;
    size_t piece_bytes;
    size_t text_bytes;    /* decompressed here so far */
    struct buf next_line; /* what has been read of the next piece */
    bool may_be_in_line;  /* at the start of the next piece */
};

/* Sizes, in multiples of `piece_bytes`. A frame above its limit would keep one thread busy for
 * longer than the others can work ahead. A line above its limit is passed on in fragments. */
#define PIECE_FRAME_LIMIT 16
#define PIECE_LINE_LIMIT 32

/* Refills `piece`, which may come out empty. Not to be called after the log's end or an error. */
void piece_take(struct piece_source *source, struct piece *piece);
/* Whether the log has proved long enough for threads to save more than they cost. */
bool piece_source_is_long(const struct piece_source *source);

void piece_release(struct piece *piece);
void piece_source_release(struct piece_source *source);

#endif
