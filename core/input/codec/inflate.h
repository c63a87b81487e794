/* One raw deflate stream, as gzip members and zip entries hold them. */
#ifndef CORE_INPUT_CODEC_INFLATE_H
#define CORE_INPUT_CODEC_INFLATE_H

#include <isa-l/igzip_lib.h>

#include "core/input/feed.h"

/* `crc` and `total_out` of the state then follow the output. */
void inflate_begin(struct inflate_state *state);
/* Like stream_read. After 0, either inflate_is_done() and `input` stands just past the deflate
 * stream, or the input was cut. */
ssize_t inflate_read(struct inflate_state *state, struct feed *input, char *to, size_t room,
                     struct err *err);

static inline bool inflate_is_done(const struct inflate_state *state)
{
    return state->block_state == ISAL_BLOCK_FINISH;
}

#endif
