/* The decoders, on memory: any size of read, streams end to end, cuts and damage. */
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "core/base/file.h"
#include "core/input/decode.h"
#include "tests/unit/unit.h"

#define FIXTURES "fixtures/logs/codecs/"
#define LAST_EVENT "{\"Event\":\"SparkListenerApplicationEnd\""
#define CUTS 300
#define MUTATIONS 200

enum repacking { AS_SPARK_WROTE_IT, AS_GZIP, AS_CHECKED_ZSTD };

static const struct sample {
    const char *path;
    size_t text_len;
    enum repacking repacking;
    bool has_checksums;
} samples[] = {
    {FIXTURES "local-1798197898248.lz4", 613969, AS_SPARK_WROTE_IT, true},
    {FIXTURES "local-1798197920871.snappy", 615225, AS_SPARK_WROTE_IT, false},
    {FIXTURES "local-1798197945954.lzf", 611402, AS_SPARK_WROTE_IT, false},
    {FIXTURES "local-1798197969132.zstd", 611885, AS_SPARK_WROTE_IT, false},
    {FIXTURES "local-1798197969132.zstd", 611885, AS_GZIP, true},
    {FIXTURES "local-1798197969132.zstd", 611885, AS_CHECKED_ZSTD, true},
};

enum ending { ENDED, CUT, FAILED };

static enum ending decode(struct str stored, size_t max_read, size_t room, struct buf *text,
                          struct err *err)
{
    bool foreign;
    struct feed *feed = decode_text(stream_of_memory(stored, max_read), &foreign, err);
    ssize_t got;

    buf_reset(text);
    if (!feed)
        return FAILED;
    while ((got = stream_read(&feed->stream, buf_reserve(text, room), room, err)) > 0)
        text->len += (size_t)got;

    enum ending ending = got < 0 ? FAILED : stream_was_cut(&feed->stream) ? CUT : ENDED;

    stream_free(&feed->stream);
    return ending;
}

static enum ending decode_at_once(struct str stored, struct buf *text, struct err *err)
{
    return decode(stored, SIZE_MAX, 100000, text, err);
}

static void add_gzip(struct buf *out, struct str text)
{
    struct isal_zstream *deflater = xmalloc(sizeof *deflater);
    size_t room = text.len + 1000;

    isal_deflate_stateless_init(deflater);
    deflater->gzip_flag = IGZIP_GZIP;
    deflater->next_in = (uint8_t *)text.at;
    deflater->avail_in = (uint32_t)text.len;
    deflater->next_out = (uint8_t *)buf_reserve(out, room);
    deflater->avail_out = (uint32_t)room;
    ck_assert_int_eq(isal_deflate_stateless(deflater), COMP_OK);
    out->len += deflater->total_out;
    free(deflater);
}

static void add_checked_zstd(struct buf *out, struct str text)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(text.len);

    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    out->len += ZSTD_compress2(context, buf_reserve(out, room), room, text.at, text.len);
    ZSTD_freeCCtx(context);
}

struct loaded {
    struct buf stored, text, got;
};

static struct loaded load(const struct sample *sample)
{
    struct loaded loaded = {0};
    struct err err;

    assert_ok(file_read(sample->path, &loaded.stored, &err));
    ck_assert_int_eq(decode_at_once(buf_str(&loaded.stored), &loaded.text, &err), ENDED);
    ck_assert_uint_eq(loaded.text.len, sample->text_len);
    ck_assert(text_contains(buf_text(&loaded.text), LAST_EVENT));
    if (sample->repacking != AS_SPARK_WROTE_IT) {
        buf_reset(&loaded.stored);
        (sample->repacking == AS_GZIP ? add_gzip : add_checked_zstd)(&loaded.stored,
                                                                     buf_str(&loaded.text));
    }
    return loaded;
}

static void unload(struct loaded *loaded)
{
    buf_release(&loaded->stored);
    buf_release(&loaded->text);
    buf_release(&loaded->got);
}

TEST_ROWS(two_streams_end_to_end_decode_with_any_size_of_read, samples)
{
    static const size_t sizes[][2] = {{1, 70000}, {7, 13}, {4099, 1}, {SIZE_MAX, 32768}};
    struct loaded loaded = load(&samples[row]);
    struct buf stored = {0};
    struct buf text = {0};
    struct err err;

    for (int copy = 0; copy < 2; copy++) {
        buf_add_str(&stored, buf_str(&loaded.stored));
        buf_add_str(&text, buf_str(&loaded.text));
    }
    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        ck_assert_int_eq(decode(buf_str(&stored), sizes[i][0], sizes[i][1], &loaded.got, &err),
                         ENDED);
        ck_assert(str_equal(buf_str(&loaded.got), buf_str(&text)));
    }
    buf_release(&stored);
    buf_release(&text);
    unload(&loaded);
}

TEST_ROWS(a_cut_stream_gives_a_prefix_and_says_so, samples)
{
    struct loaded loaded = load(&samples[row]);
    uint64_t seed = (uint64_t)row;
    size_t longest = 0;
    int noticed = 0;
    struct err err;

    for (int i = 0; i < CUTS; i++) {
        size_t len = 8 + unit_random(&seed) % (loaded.stored.len - 8);
        enum ending ending =
            decode_at_once((struct str){loaded.stored.data, len}, &loaded.got, &err);

        ck_assert_msg(ending != FAILED, "cut at %zu: %s", len, err.message);
        ck_assert(str_equal(buf_str(&loaded.got), (struct str){loaded.text.data, loaded.got.len}));
        noticed += ending == CUT;
        longest = MAX(longest, loaded.got.len);
    }
    ck_assert_int_ge(noticed, CUTS - 3); /* a cut between two blocks looks like an end */
    ck_assert_uint_gt(longest, loaded.text.len * 3 / 4);
    unload(&loaded);
}

TEST_ROWS(damage_never_passes_a_checksum, samples)
{
    struct loaded loaded = load(&samples[row]);
    uint64_t seed = (uint64_t)row;
    int failures = 0;
    struct err err;

    for (int i = 0; i < MUTATIONS; i++) {
        uint8_t *byte =
            (uint8_t *)loaded.stored.data + 8 + unit_random(&seed) % (loaded.stored.len - 8);
        uint8_t change = (uint8_t)(1 + unit_random(&seed) % 255);

        *byte ^= change;

        enum ending ending = decode_at_once(buf_str(&loaded.stored), &loaded.got, &err);

        *byte ^= change;
        failures += ending == FAILED;
        if (samples[row].has_checksums && ending == ENDED)
            ck_assert(str_equal(buf_str(&loaded.got), buf_str(&loaded.text)));
    }
    ck_assert_int_gt(failures, samples[row].has_checksums ? MUTATIONS * 3 / 4 : 0);
    unload(&loaded);
}

#define BYTES(literal) {literal, sizeof(literal) - 1}

static const struct {
    struct str stored;
    const char *message;
} refusals[] = {
    {BYTES("\3757zXZ\0\0\4"), "xz"},
    {BYTES("BZh91AY&SY...."), "bzip2"},
    {BYTES("\x04\x22\x4D\x18\x64\x40"), "lz4 tool's frame format"},
    {BYTES("\177ELF\2\1\1\0\0\0"), "binary data"},
    {BYTES("{\0\"\0:\0"), "without a byte-order mark"},
    {BYTES("\xFE\xFF\0a\xD8\x3D\0b"), "UTF-16 text cannot be converted"},
    {BYTES("\x28\xB5\x2F\xFD\x00\xA8\x01\0\0"), "decompression window limit of 1024 MiB"},
    {BYTES("\x82SNAPPY\0\0\0\0\1\0\0\0\1\0\0\0\5\xFF\xFF\xFF\xFF\7"), "block size limit"},
    {BYTES("LZ4Block\x25\xFF\xFF\xFF\x7F\0\1\0\0\0\0\0\0"), "bad block header"},
    {BYTES("ZV\1\0\0\0\5"), "does not decompress"},
};

TEST_ROWS(a_refusal_names_its_cause, refusals)
{
    struct buf text = {0};
    struct err err;

    ck_assert_int_eq(decode_at_once(refusals[row].stored, &text, &err), FAILED);
    ck_assert_msg(text_contains(err.message, refusals[row].message), "%s", err.message);
    buf_release(&text);
}

static const struct {
    struct str stored;
    const char *text;
} texts[] = {
    {BYTES("\xFF\xFE{\0\"\0:\0\xE9\0\x3D\xD8\x00\xDE"), "{\":é😀"},
    {BYTES("\xFE\xFF\0a\0b"), "ab"},
    {BYTES("\xFF\xFE\0\0a\0\0\0"), "a"},
    /* A gzip member with every optional field of the header, then padding. */
    {BYTES(
         "\x1F\x8B\x08\x1E\0\0\0\0\0\3\2\0xxname\0note\0cc\x4B\x04\0\x43\xBE\xB7\xE8\1\0\0\0\0\0"),
     "a"},
};

TEST_ROWS(small_inputs_decode_byte_by_byte, texts)
{
    struct buf text = {0};
    struct err err;

    ck_assert_int_eq(decode(texts[row].stored, 1, 1, &text, &err), ENDED);
    ck_assert_str_eq(buf_text(&text), texts[row].text);
    buf_release(&text);
}
