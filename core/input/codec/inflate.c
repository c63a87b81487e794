#include "core/input/codec/inflate.h"

void inflate_begin(struct inflate_state *state)
{
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP_NO_HDR;
}

ssize_t inflate_read(struct inflate_state *state, struct feed *input, char *to, size_t room,
                     struct err *err)
{
    int more = 1;

    state->next_out = (uint8_t *)to;
    state->avail_out = (uint32_t)MIN(room, UINT32_MAX);
    while (more && state->next_out == (uint8_t *)to && !inflate_is_done(state)) {
        more = feed_fill(input, 1, err);
        if (more < 0)
            return -1;
        state->next_in = input->at;
        state->avail_in = (uint32_t)feed_len(input);
        if (isal_inflate(state) < 0)
            return err_set(err, "corrupt deflate data: a block does not decompress");
        input->at = state->next_in;
        if (inflate_is_done(state)) /* give back the whole bytes that it read ahead */
            input->at -= MIN(MAX(state->read_in_length, 0) / 8, FEED_HISTORY);
    }
    return (char *)state->next_out - to;
}
