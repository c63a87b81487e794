/* UTF-16 and UTF-32 with a byte-order mark, as Windows tools save text. */
#include <errno.h>
#include <iconv.h>

#include "core/input/codec/codecs.h"

#define CHARACTER_MAX_BYTES 4

struct unicode_stream {
    struct stream stream;
    const char *encoding;
    iconv_t converter;
    char text[16 * 1024];
    size_t len, taken;
};

static bool has_converter(const struct unicode_stream *unicode)
{
    return (intptr_t)unicode->converter != -1;
}

/* Refills `text`. 1, or 0 at the end, or -1. */
static int convert(struct unicode_stream *unicode, struct err *err)
{
    struct feed *input = feed_below(&unicode->stream);

    /* The mark converts to nothing, so there must be room for a character after it. */
    if (feed_fill(input, (size_t)2 * CHARACTER_MAX_BYTES, err) < 0)
        return -1;

    char *from = (char *)input->at, *to = unicode->text;
    size_t from_len = feed_len(input), room = sizeof unicode->text;

    if (!has_converter(unicode) ||
        (iconv(unicode->converter, &from, &from_len, &to, &room) == SIZE_MAX && errno == EILSEQ))
        return err_set(err, "its %s text cannot be converted; save it as UTF-8", unicode->encoding);
    input->at = (uint8_t *)from;
    unicode->len = (size_t)(to - unicode->text);
    unicode->taken = 0;
    unicode->stream.cut = !unicode->len && from_len;
    return unicode->len > 0;
}

static ssize_t read_unicode(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct unicode_stream *unicode = (struct unicode_stream *)stream;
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
    if (has_converter((struct unicode_stream *)stream))
        iconv_close(((struct unicode_stream *)stream)->converter);
}

struct stream *unicode_decoder(struct feed *input)
{
    struct unicode_stream *unicode = xcalloc(1, sizeof *unicode);
    bool is_wide =
        feed_starts_with(input, STR("\xFF\xFE\0\0")) || feed_starts_with(input, STR("\0\0"));

    unicode->stream =
        (struct stream){.read = read_unicode, .release = release_unicode, .below = &input->stream};
    unicode->encoding = is_wide ? "UTF-32" : "UTF-16";
    unicode->converter = iconv_open("UTF-8", unicode->encoding);
    return &unicode->stream;
}
