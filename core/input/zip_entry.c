/* One entry of a zip: its local header, its data, and the check of its CRC. */
#include <isa-l/crc.h>

#include "core/input/codec/codecs.h"
#include "core/input/codec/inflate.h"
#include "core/input/zip.h"

enum { FLAGS = 6, METHOD = 8, CRC = 14, STORED_SIZE = 18, NAME_LEN = 26, EXTRA_LEN = 28 };
enum { HEADER_LEN = 30 };
enum { IS_ENCRYPTED = 1, HAS_DESCRIPTOR = 8 };
enum { METHOD_STORED = 0, METHOD_DEFLATED = 8 };
/* What may follow the data: a signature, the CRC, and two sizes of 4 or 8 bytes. */
enum { DESCRIPTOR_MAX_LEN = 24 };
#define DESCRIPTOR_MAGIC "PK\7\10"

struct entry_stream {
    struct stream stream;
    bool listed; /* the central directory gave `expected_crc` and `stored_left` */
    bool begun, deflated, has_descriptor;
    uint32_t expected_crc, crc;
    uint64_t stored_left;
    struct inflate_state inflater;
};

/* Returns as feed_fill does. */
static int read_header(struct entry_stream *entry, struct feed *input, struct err *err)
{
    int rc = feed_fill(input, HEADER_LEN, err);

    if (rc <= 0)
        return rc;

    const uint8_t *header = input->at;
    int method = (int)little_endian(header + METHOD, 2);

    if (!feed_starts_with(input, STR(ZIP_MAGIC)))
        return err_set(err, "corrupt zip: an entry is not where its directory says");
    if (header[FLAGS] & IS_ENCRYPTED)
        return err_set(err, "the zip entry is encrypted; unpack it first");
    if (method != METHOD_STORED && method != METHOD_DEFLATED)
        return err_set(err, "the zip entry has compression method %d, not deflate; unpack it first",
                       method);
    entry->deflated = method == METHOD_DEFLATED;
    entry->has_descriptor = header[FLAGS] & HAS_DESCRIPTOR;
    if (!entry->listed) {
        entry->expected_crc = (uint32_t)little_endian(header + CRC, 4);
        entry->stored_left = little_endian(header + STORED_SIZE, 4);
        if (!entry->deflated && (entry->has_descriptor || entry->stored_left == UINT32_MAX))
            return err_set(err, "this zip cannot be streamed; give it as a file named *.zip");
    }
    inflate_begin(&entry->inflater);
    entry->begun = true;
    return feed_skip(input,
                     HEADER_LEN + little_endian(header + NAME_LEN, 2) +
                         little_endian(header + EXTRA_LEN, 2),
                     err);
}

static ssize_t read_data(struct entry_stream *entry, char *to, size_t room, struct err *err)
{
    struct feed *input = feed_below(&entry->stream);
    ssize_t got = 0;

    if (entry->deflated) {
        got = inflate_read(&entry->inflater, input, to, room, err);
        entry->crc = entry->inflater.crc;
    } else if (entry->stored_left) {
        got = stream_read(&input->stream, to, MIN(room, entry->stored_left), err);
        if (got > 0) {
            entry->crc = crc32_gzip_refl(entry->crc, (uint8_t *)to, (uint64_t)got);
            entry->stored_left -= (uint64_t)got;
        }
    }
    return got;
}

/* Without the directory, the CRC may come after the data, and so may another entry. */
static int read_trailer(struct entry_stream *entry, struct feed *input, struct err *err)
{
    int rc = feed_fill(input, DESCRIPTOR_MAX_LEN + strlen(ZIP_MAGIC), err);

    if (rc <= 0)
        return rc;

    size_t descriptor_len = 0;

    if (entry->has_descriptor) {
        size_t crc_at = feed_starts_with(input, STR(DESCRIPTOR_MAGIC)) ? 4 : 0;

        entry->expected_crc = (uint32_t)little_endian(input->at + crc_at, 4);
        descriptor_len = DESCRIPTOR_MAX_LEN;
    }
    if (memmem(input->at, descriptor_len + strlen(ZIP_MAGIC), ZIP_MAGIC, strlen(ZIP_MAGIC)))
        return err_set(err, "the zip holds several entries, so it cannot be streamed; give it as a "
                            "file named *.zip");
    return 1;
}

static ssize_t read_entry(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct entry_stream *entry = (struct entry_stream *)stream;
    int rc = entry->begun ? 1 : read_header(entry, feed_below(stream), err);

    if (rc <= 0)
        return decoder_stop(stream, rc);

    ssize_t got = read_data(entry, to, room, err);

    if (got)
        return got;
    if (entry->deflated ? !inflate_is_done(&entry->inflater) : entry->stored_left > 0)
        return entry->listed ? err_set(err, "corrupt zip: an entry runs past the end")
                             : decoder_stop(stream, 0);
    if (!entry->listed && (rc = read_trailer(entry, feed_below(stream), err)) <= 0)
        return decoder_stop(stream, rc);
    return entry->crc == entry->expected_crc
               ? 0
               : err_set(err, "corrupt zip: an entry fails its checksum");
}

struct stream *zip_sole_entry_decoder(struct feed *input)
{
    struct entry_stream *entry = xcalloc(1, sizeof *entry);

    entry->stream = (struct stream){.read = read_entry, .below = &input->stream};
    return &entry->stream;
}

struct stream *zip_entry_decoder(struct feed *input, const struct log_part *entry)
{
    struct entry_stream *decoder = (struct entry_stream *)zip_sole_entry_decoder(input);

    decoder->listed = true;
    decoder->expected_crc = (uint32_t)entry->zip_crc;
    decoder->stored_left = (uint64_t)entry->size;
    return &decoder->stream;
}

int zip_starts_with_directory(struct feed *input, struct err *err)
{
    int rc = feed_fill(input, HEADER_LEN, err);

    if (rc <= 0 || !feed_starts_with(input, STR(ZIP_MAGIC)))
        return MIN(rc, 0);

    size_t name_len = little_endian(input->at + NAME_LEN, 2);

    rc = feed_fill(input, HEADER_LEN + name_len, err);
    return rc <= 0 ? rc : memchr(input->at + HEADER_LEN, '/', name_len) != NULL;
}
