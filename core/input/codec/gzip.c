/* The members of a gzip file (RFC 1952). */
#include "core/input/codec/codecs.h"
#include "core/input/codec/inflate.h"

#define TRAILER_LEN 8

struct gzip_stream {
    struct stream stream;
    bool inside_member;
    struct inflate_state inflater;
};

/* These two return as feed_fill does. isal_inflate() could pass the header by itself, but not one
 * that comes in several reads. */
static int read_header(struct inflate_state *inflater, struct feed *input, struct err *err)
{
    struct isal_gzip_header header = {0};
    int status = ISAL_END_INPUT, rc = 1;

    isal_inflate_init(inflater);
    while (status == ISAL_END_INPUT && (rc = feed_fill(input, 1, err)) > 0) {
        inflater->next_in = input->at;
        inflater->avail_in = (uint32_t)feed_len(input);
        status = isal_read_gzip_header(inflater, &header);
        input->at = inflater->next_in;
    }
    if (status == ISAL_INVALID_WRAPPER || status == ISAL_UNSUPPORTED_METHOD)
        return err_set(err, "corrupt gzip data: other bytes follow the last member");
    return rc;
}

static int check_trailer(const struct inflate_state *inflater, struct feed *input, struct err *err)
{
    int rc = inflate_is_done(inflater) ? feed_fill(input, TRAILER_LEN, err) : 0;

    if (rc <= 0)
        return rc;
    if (little_endian(input->at, 4) != inflater->crc ||
        little_endian(input->at + 4, 4) != inflater->total_out)
        return err_set(err, "corrupt gzip data: a member fails its checksum");
    input->at += TRAILER_LEN;
    return 1;
}

/* 1, or 0 at the end, or -1. Zeros after a member are padding, as for gzip itself. */
static int begin_member(struct gzip_stream *gzip, struct feed *input, struct err *err)
{
    int rc;

    while ((rc = feed_fill(input, 1, err)) > 0 && !*input->at)
        input->at++;
    if (rc <= 0)
        return rc;
    rc = read_header(&gzip->inflater, input, err);
    if (rc <= 0)
        return decoder_stop(&gzip->stream, rc);
    inflate_begin(&gzip->inflater);
    gzip->inside_member = true;
    return 1;
}

static ssize_t read_gzip(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct gzip_stream *gzip = (struct gzip_stream *)stream;
    struct feed *input = feed_below(stream);

    for (;;) {
        int rc = gzip->inside_member ? 1 : begin_member(gzip, input, err);

        if (rc <= 0)
            return rc;

        ssize_t got = inflate_read(&gzip->inflater, input, to, room, err);

        if (got)
            return got;
        rc = check_trailer(&gzip->inflater, input, err);
        if (rc <= 0)
            return decoder_stop(stream, rc);
        gzip->inside_member = false;
    }
}

struct stream *gzip_decoder(struct feed *input)
{
    struct gzip_stream *gzip = xmalloc(sizeof *gzip);

    gzip->stream = (struct stream){.read = read_gzip, .below = &input->stream};
    gzip->inside_member = false;
    return &gzip->stream;
}
