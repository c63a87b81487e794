/* UTF-16 and UTF-32, as Windows tools save text. */
#include <errno.h>
#include <iconv.h>

#include "core/input/codec/codecs.h"

#define REPLACEMENT "\xEF\xBF\xBD"
#define CHARACTER_MAX_BYTES 4

struct unicode_stream {
    struct stream stream;
    const char *encoding;
    size_t unit_size;
    iconv_t converter;
    bool has_converter;
    char text[16 * 1024];
    size_t len, taken;
};

/* Refills `text`. 1, or 0 at the end, or -1. */
static int convert(struct unicode_stream *unicode, struct err *err)
{
    struct feed *input = feed_below(&unicode->stream);

    if (feed_fill(input, CHARACTER_MAX_BYTES, err) < 0)
        return -1;
    if (!feed_len(input))
        return 0;

    char *from = (char *)input->at;
    char *to = unicode->text;
    size_t from_len = feed_len(input);
    size_t room = sizeof unicode->text;

    iconv(unicode->converter, &from, &from_len, &to, &room);
    input->at = (uint8_t *)from;
    if (to == unicode->text) {
        if (errno != EILSEQ)
            return decoder_stop(&unicode->stream, 0);
        to = mempcpy(to, REPLACEMENT, strlen(REPLACEMENT));
        input->at += MIN(unicode->unit_size, from_len);
    }
    unicode->len = (size_t)(to - unicode->text);
    unicode->taken = 0;
    return 1;
}

static ssize_t read_unicode(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct unicode_stream *unicode = (struct unicode_stream *)stream;

    if (!unicode->has_converter)
        return err_set(err, "it is %s text, which this system cannot convert; save it as UTF-8",
                       unicode->encoding);

    int rc = unicode->taken < unicode->len ? 1 : convert(unicode, err);
    size_t len = MIN(room, unicode->len - unicode->taken);

    if (rc <= 0)
        return rc;
    memcpy(to, unicode->text + unicode->taken, len);
    unicode->taken += len;
    return (ssize_t)len;
}

static void release_unicode(struct stream *stream)
{
    struct unicode_stream *unicode = (struct unicode_stream *)stream;

    if (unicode->has_converter)
        iconv_close(unicode->converter);
}

struct stream *unicode_decoder(struct feed *input, const char *encoding, size_t unit_size)
{
    struct unicode_stream *unicode = xcalloc(1, sizeof *unicode);

    unicode->stream =
        (struct stream){.read = read_unicode, .release = release_unicode, .below = &input->stream};
    unicode->encoding = encoding;
    unicode->unit_size = unit_size;
    unicode->converter = iconv_open("UTF-8", encoding);
    unicode->has_converter = (intptr_t)unicode->converter != -1;
    return &unicode->stream;
}
