/* The members of a gzip file (RFC 1952). */
#include "core/input/codec/codecs.h"
#include "core/input/codec/inflate.h"

enum { FLAGS_AT = 3, HEADER_LEN = 10, TRAILER_LEN = 8 };
enum { HAS_HEADER_CRC = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16 };

struct gzip_stream {
    struct stream stream;
    bool inside_member;
    struct inflate_state inflater;
};

/* These three return as feed_fill does. */
static int skip_text(struct feed *input, struct err *err)
{
    int rc;

    do
        rc = feed_fill(input, 1, err);
    while (rc > 0 && *input->at++);
    return rc;
}

static int read_header(struct feed *input, struct err *err)
{
    int rc = feed_fill(input, HEADER_LEN, err);

    if (rc <= 0)
        return rc;
    if (!feed_starts_with(input, STR(GZIP_MAGIC)))
        return err_set(err, "corrupt gzip data: other bytes follow the last member");

    int flags = input->at[FLAGS_AT];

    input->at += HEADER_LEN;
    if (flags & HAS_EXTRA && (rc = feed_fill(input, 2, err)) > 0)
        rc = feed_skip(input, 2 + little_endian(input->at, 2), err);
    if (rc > 0 && flags & HAS_NAME)
        rc = skip_text(input, err);
    if (rc > 0 && flags & HAS_COMMENT)
        rc = skip_text(input, err);
    if (rc > 0 && flags & HAS_HEADER_CRC)
        rc = feed_skip(input, 2, err);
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
    rc = read_header(input, err);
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
