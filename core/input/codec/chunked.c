/* The framings of lz4-java, snappy-java and compress-lzf: independent chunks, each with a header
 * that gives its length. They are not the formats of the command-line tools. */
#include <lz4.h>
#include <lzf.h>
#include <snappy-c.h>
#include <xxhash.h>

#include "core/base/buf.h"
#include "core/base/number.h"
#include "core/input/codec/codecs.h"
#include "core/input/dynamic.h"
#include "core/input/limits.h"

#define BLOCK_LIMIT ((size_t)CODEC_BLOCK_LIMIT_MIB * MIB)

struct chunk {
    size_t header_len, stored_len, plain_len;
    bool compressed;
    uint32_t checksum;
};

struct framing {
    const char *name;
    /* Describes the chunk at the start of `input`, taking nothing. Returns as feed_fill does. */
    int (*read_header)(struct feed *input, struct chunk *chunk, struct err *err);
    bool (*decompress)(const struct chunk *chunk, const char *stored, char *plain);
    uint32_t (*checksum)(const char *plain, size_t len); /* or NULL */
    decoder_maker *decoder;
};

struct chunked_stream {
    struct stream stream;
    const struct framing *framing;
    struct frame_cutter cutter;
    struct buf overflow; /* a chunk that was too long for the reader's room */
    size_t overflow_taken;
};

static int read_lz4_header(struct feed *input, struct chunk *chunk, struct err *err)
{
    enum { TOKEN = 8, STORED_LEN = 9, PLAIN_LEN = 13, CHECKSUM = 17, HEADER_LEN = 21 };
    enum { METHOD_STORED = 1, METHOD_LZ4 = 2 };
    int rc = feed_fill(input, HEADER_LEN, err);

    if (rc <= 0)
        return rc;

    int method = input->at[TOKEN] >> 4;
    size_t max_plain_len = (size_t)1024 << (input->at[TOKEN] & 15);

    *chunk = (struct chunk){
        .header_len = HEADER_LEN,
        .stored_len = little_endian(input->at + STORED_LEN, 4),
        .plain_len = little_endian(input->at + PLAIN_LEN, 4),
        .compressed = method == METHOD_LZ4,
        .checksum = (uint32_t)little_endian(input->at + CHECKSUM, 4),
    };
    if (!feed_starts_with(input, STR(LZ4_JAVA_MAGIC)) || chunk->plain_len > max_plain_len ||
        (chunk->compressed
             ? !chunk->plain_len || chunk->stored_len > (size_t)LZ4_COMPRESSBOUND(chunk->plain_len)
             : method != METHOD_STORED || chunk->stored_len != chunk->plain_len))
        return err_set(err, "corrupt lz4 data: bad block header");
    return 1;
}

static bool decompress_lz4(const struct chunk *chunk, const char *stored, char *plain)
{
    int plain_len = (int)chunk->plain_len;

    return LZ4_decompress_safe(stored, plain, (int)chunk->stored_len, plain_len) == plain_len;
}

static uint32_t checksum_lz4(const char *plain, size_t len)
{
    return XXH32(plain, len, 0x9747b28c) & 0x0FFFFFFF; /* lz4-java's seed, and its lost bits */
}

static struct {
    DYNAMIC_MEMBER(snappy_uncompressed_length);
    DYNAMIC_MEMBER(snappy_uncompress);
} snappy;

static int load_snappy(struct err *err)
{
    static const struct dynamic_symbol symbols[] = {
        DYNAMIC_SYMBOL(snappy, snappy_uncompressed_length),
        DYNAMIC_SYMBOL(snappy, snappy_uncompress),
    };

    return snappy.snappy_uncompress
               ? 0
               : dynamic_load("libsnappy.so.1", symbols, ARRAY_LEN(symbols), err);
}

static int read_snappy_header(struct feed *input, struct chunk *chunk, struct err *err)
{
    enum { HEADER_LEN = 4, STREAM_HEADER_LEN = 16, VARINT_MAX = 5 };
    int rc = load_snappy(err) < 0 ? -1 : feed_fill(input, HEADER_LEN, err);

    if (rc <= 0)
        return rc;
    if (memcmp(input->at, SNAPPY_JAVA_MAGIC, HEADER_LEN) == 0) {
        *chunk = (struct chunk){.header_len = STREAM_HEADER_LEN};
        return 1;
    }
    *chunk = (struct chunk){HEADER_LEN, big_endian(input->at, HEADER_LEN), .compressed = true};

    size_t varint_len = MIN(chunk->stored_len, VARINT_MAX);

    rc = feed_fill(input, HEADER_LEN + varint_len, err);
    if (rc <= 0)
        return rc;
    /* The second test is Snappy's bound on growth. Without it a damaged length could point past
     * the end of the file, and pass for a cut. */
    if (snappy.snappy_uncompressed_length((char *)input->at + HEADER_LEN, varint_len,
                                          &chunk->plain_len) != SNAPPY_OK ||
        chunk->stored_len > 32 + chunk->plain_len + chunk->plain_len / 6)
        return err_set(err, "corrupt snappy data: bad block header");
    return 1;
}

static bool decompress_snappy(const struct chunk *chunk, const char *stored, char *plain)
{
    size_t len = chunk->plain_len;

    return snappy.snappy_uncompress(stored, chunk->stored_len, plain, &len) == SNAPPY_OK;
}

static int read_lzf_header(struct feed *input, struct chunk *chunk, struct err *err)
{
    enum { KIND = 2, STORED_LEN = 3, PLAIN_LEN = 5, SHORT_HEADER_LEN = 5, LONG_HEADER_LEN = 7 };
    int rc = feed_fill(input, SHORT_HEADER_LEN, err);

    if (rc <= 0)
        return rc;
    if (!feed_starts_with(input, STR("ZV")) || input->at[KIND] > 1)
        return err_set(err, "corrupt lzf data: bad block header");

    size_t stored_len = big_endian(input->at + STORED_LEN, 2);

    *chunk = (struct chunk){SHORT_HEADER_LEN, stored_len, stored_len, input->at[KIND] == 1, 0};
    if (chunk->compressed && (rc = feed_fill(input, LONG_HEADER_LEN, err)) > 0) {
        chunk->header_len = LONG_HEADER_LEN;
        chunk->plain_len = big_endian(input->at + PLAIN_LEN, 2);
    }
    return rc;
}

static bool decompress_lzf(const struct chunk *chunk, const char *stored, char *plain)
{
    unsigned plain_len = (unsigned)chunk->plain_len;

    return chunk->stored_len &&
           lzf_decompress(stored, (unsigned)chunk->stored_len, plain, plain_len) == plain_len;
}

/* Buffers the whole of the next chunk that holds anything. 1, or 0 at the end, or -1. */
static int next_chunk(struct chunked_stream *chunked, struct chunk *chunk, struct err *err)
{
    struct feed *input = feed_below(&chunked->stream);
    int rc;

    while ((rc = feed_fill(input, 1, err)) > 0) {
        rc = chunked->framing->read_header(input, chunk, err);
        if (rc > 0 && chunk->plain_len > BLOCK_LIMIT)
            return err_set(err, "a %s block is corrupt, or past the block size limit of %d MiB",
                           chunked->framing->name, CODEC_BLOCK_LIMIT_MIB);
        if (rc > 0)
            rc = feed_fill(input, chunk->header_len + chunk->stored_len, err);
        if (rc <= 0)
            return decoder_stop(&chunked->stream, rc);
        if (chunk->plain_len)
            return 1;
        input->at += chunk->header_len + chunk->stored_len;
    }
    return rc;
}

static int decode_chunk(struct chunked_stream *chunked, const struct chunk *chunk, char *plain,
                        struct err *err)
{
    const struct framing *framing = chunked->framing;
    struct feed *input = feed_below(&chunked->stream);
    const char *stored = (char *)input->at + chunk->header_len;

    input->at += chunk->header_len + chunk->stored_len;
    if (!chunk->compressed)
        memcpy(plain, stored, chunk->plain_len);
    else if (!framing->decompress(chunk, stored, plain))
        return err_set(err, "corrupt %s data: a block does not decompress", framing->name);
    if (framing->checksum && framing->checksum(plain, chunk->plain_len) != chunk->checksum)
        return err_set(err, "corrupt %s data: a block fails its checksum", framing->name);
    return 0;
}

static bool is_between_chunks(const struct stream *stream)
{
    const struct chunked_stream *chunked = (const struct chunked_stream *)stream;

    return chunked->overflow_taken == chunked->overflow.len;
}

static ssize_t measure_chunk(struct stream *stream, size_t limit, struct err *err)
{
    struct chunk chunk;
    int rc = next_chunk((struct chunked_stream *)stream, &chunk, err);

    if (rc <= 0)
        return rc;
    return MAX(chunk.stored_len, chunk.plain_len) > limit
               ? 0
               : (ssize_t)(chunk.header_len + chunk.stored_len);
}

static ssize_t read_chunked(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct chunked_stream *chunked = (struct chunked_stream *)stream;
    struct buf *overflow = &chunked->overflow;

    if (is_between_chunks(stream)) {
        struct chunk chunk;
        int rc = next_chunk(chunked, &chunk, err);

        if (rc <= 0)
            return rc;
        if (chunk.plain_len <= room)
            return decode_chunk(chunked, &chunk, to, err) < 0 ? -1 : (ssize_t)chunk.plain_len;
        overflow->len = chunked->overflow_taken = 0;
        if (decode_chunk(chunked, &chunk, buf_reserve(overflow, chunk.plain_len), err) < 0)
            return -1;
        overflow->len = chunk.plain_len;
    }

    size_t len = MIN(room, overflow->len - chunked->overflow_taken);

    memcpy(to, overflow->data + chunked->overflow_taken, len);
    chunked->overflow_taken += len;
    return (ssize_t)len;
}

static void release_chunked(struct stream *stream)
{
    buf_release(&((struct chunked_stream *)stream)->overflow);
}

static struct stream *chunked_decoder(struct feed *input, const struct framing *framing)
{
    struct chunked_stream *chunked = xcalloc(1, sizeof *chunked);

    chunked->stream =
        (struct stream){.read = read_chunked, .release = release_chunked, .below = &input->stream};
    chunked->framing = framing;
    chunked->cutter = (struct frame_cutter){is_between_chunks, measure_chunk, framing->decoder};
    chunked->stream.cutter = &chunked->cutter;
    return &chunked->stream;
}

struct stream *lz4_decoder(struct feed *input)
{
    static const struct framing framing = {"lz4", read_lz4_header, decompress_lz4, checksum_lz4,
                                           lz4_decoder};

    return chunked_decoder(input, &framing);
}

struct stream *snappy_decoder(struct feed *input)
{
    static const struct framing framing = {"snappy", read_snappy_header, decompress_snappy, NULL,
                                           snappy_decoder};

    return chunked_decoder(input, &framing);
}

struct stream *lzf_decoder(struct feed *input)
{
    static const struct framing framing = {"lzf", read_lzf_header, decompress_lzf, NULL,
                                           lzf_decoder};

    return chunked_decoder(input, &framing);
}
