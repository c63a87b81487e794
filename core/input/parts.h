/* The text of a log's parts, one part after another. */
#ifndef CORE_INPUT_PARTS_H
#define CORE_INPUT_PARTS_H

#include "core/input/feed.h"
#include "core/input/log.h"

/* Set `log`, and zero the rest. */
struct part_reader {
    const struct log *log;
    struct download *download; /* whose parts then stand in for the log's */
    size_t index;              /* of the open part, or of the next */
    struct feed *text;         /* of the open part, or NULL */
    bool inside_line;
    int64_t finished_bytes; /* stored bytes of the parts before it */
    int64_t next_rollover;

    /* What line_reader's functions of the same names give. */
    bool was_cut, is_foreign;
    char *remark;
};

/* Like stream_read, with errors that name the part. A part that does not end in '\n' is given one,
 * so that no line runs from one part into the next. */
ssize_t part_reader_read(struct part_reader *reader, char *to, size_t room, struct err *err);
/* Puts the name of the open part before the message. Returns -1. */
int part_reader_blame(const struct part_reader *reader, struct err *err);
int64_t part_reader_consumed(const struct part_reader *reader);
void part_reader_release(struct part_reader *reader);

#endif
