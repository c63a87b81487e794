#include "core/input/decode.h"

#include "core/input/codec/codecs.h"
#include "core/input/limits.h"
#include "core/input/zip.h"

#define EMPTY_ZIP_MAGIC "PK\5\6"
#define MAGIC(literal) {literal, sizeof(literal) - 1}

static const struct format {
    struct str magic;
    decoder_maker *decoder;
    const char *unsupported; /* what it is, where there is no decoder */
    size_t magic_at;
} formats[] = {
    {MAGIC("\x28\xB5\x2F\xFD"), .decoder = zstd_decoder},
    {MAGIC("\x2A\x4D\x18"), .decoder = zstd_decoder, .magic_at = 1}, /* a skippable frame */
    {MAGIC(LZ4_JAVA_MAGIC), .decoder = lz4_decoder},
    {MAGIC(SNAPPY_JAVA_MAGIC), .decoder = snappy_decoder},
    {MAGIC("ZV\0"), .decoder = lzf_decoder},
    {MAGIC("ZV\1"), .decoder = lzf_decoder},
    {MAGIC(GZIP_MAGIC), .decoder = gzip_decoder},
    {MAGIC(ZIP_MAGIC), .decoder = zip_sole_entry_decoder},
    {MAGIC(EMPTY_ZIP_MAGIC), .unsupported = "an empty zip"},
    {MAGIC("\xFF\xFE"), .decoder = unicode_decoder},
    {MAGIC("\xFE\xFF"), .decoder = unicode_decoder},
    {MAGIC("\0\0\xFE\xFF"), .decoder = unicode_decoder},
    {MAGIC("\3757zXZ\0"), .unsupported = "compressed with xz"},
    {MAGIC("1AY&SY"), .unsupported = "compressed with bzip2", .magic_at = 4},
    {MAGIC("\x04\x22\x4D\x18"), .unsupported = "in the lz4 tool's frame format (not Spark's lz4)"},
    {MAGIC("\xFF\x06\0\0sNaPpY"), .unsupported = "in Snappy's frame format (not Spark's snappy)"},
    {MAGIC("7z\xBC\xAF\x27\x1C"), .unsupported = "a 7-Zip archive"},
    {MAGIC("Rar!\x1A\x07"), .unsupported = "a RAR archive"},
    {MAGIC("ustar\0"), .unsupported = "a tar archive", .magic_at = 257},
    {MAGIC("ustar  \0"), .unsupported = "a tar archive", .magic_at = 257},
};

static const struct format *format_of(const struct feed *head)
{
    for (const struct format *format = formats; format < formats + ARRAY_LEN(formats); format++) {
        if (feed_len(head) >= format->magic_at + format->magic.len &&
            memcmp(head->at + format->magic_at, format->magic.at, format->magic.len) == 0)
            return format;
    }
    return NULL;
}

/* A crash can leave a run of zeros in a log, so an event among them outweighs them. */
static bool is_binary(const struct feed *head)
{
    size_t len = MIN(feed_len(head), DECODE_HEAD_LEN);

    return memchr(head->at, '\0', len) && !memmem(head->at, len, "\"Event\"", strlen("\"Event\""));
}

struct feed *decode_text(struct stream *stored, bool *foreign, struct err *err)
{
    struct feed *feed = feed_new(stored);

    *foreign = false;
    for (int layers = 0; !*foreign && feed_fill(feed, DECODE_HEAD_LEN, err) >= 0; layers++) {
        const struct format *format = format_of(feed);

        if (!format && !is_binary(feed))
            return feed;
        if (layers == CODEC_LAYER_LIMIT) {
            err_describe(err, "it is past the limit of %d layers of compression", layers);
            break;
        }
        if (format && format->decoder) {
            feed = feed_new(format->decoder(feed));
        } else {
            *foreign = true;
            if (format)
                err_describe(err, "it is %s%s", format->unsupported,
                             str_is(format->magic, EMPTY_ZIP_MAGIC) ? "" : "; unpack it first");
            else
                err_describe(err, "it holds binary data, or UTF-16 without a byte-order mark");
        }
    }
    stream_free(&feed->stream);
    return NULL;
}
