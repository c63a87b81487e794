/* The central directory of a zip. Offsets within records are those of PKWARE's APPNOTE.TXT. */
#include "core/input/limits.h"
#include "core/input/zip.h"

#define END_MAGIC "PK\5\6"
#define END64_MAGIC "PK\6\6"
#define LOCATOR_MAGIC "PK\6\7"
#define ENTRY_MAGIC "PK\1\2"
#define MAGIC_LEN 4

enum { END_DISK = 4, END_COUNT = 10, END_SIZE = 12, END_OFFSET = 16, END_COMMENT_LEN = 20 };
enum { END_LEN = 22, LOCATOR_OFFSET = 8, LOCATOR_LEN = 20 };
enum { END64_COUNT = 32, END64_SIZE = 40, END64_OFFSET = 48, END64_LEN = 56 };
enum { CRC = 16, STORED_SIZE = 20, PLAIN_SIZE = 24, NAME_LEN = 28, EXTRA_LEN = 30 };
enum { COMMENT_LEN = 32, OFFSET = 42, ENTRY_LEN = 46 };
enum { EXTRA_ZIP64 = 1, EXTRA_HEADER_LEN = 4 };

struct directory {
    uint64_t count, size, offset;
};

static int corrupt(struct err *err)
{
    return err_set(err, "corrupt zip: its directory is damaged");
}

static int need(struct feed *feed, size_t len, struct err *err)
{
    int rc = feed_fill(feed, len, err);

    return rc == 0 ? corrupt(err) : MIN(rc, 0);
}

/* A feed with `len` bytes from `offset` buffered, or NULL. */
static struct feed *open_feed(const struct zip_archive *archive, uint64_t offset, size_t len,
                              struct err *err)
{
    if (offset >= (uint64_t)archive->file->part.size) {
        corrupt(err);
        return NULL;
    }

    struct stream *stream = archive->open_at(archive->context, (int64_t)offset, err);
    struct feed *feed = stream ? feed_new(stream) : NULL;

    if (feed && need(feed, len, err) < 0) {
        stream_free(&feed->stream);
        return NULL;
    }
    return feed;
}

static int read_end64(const struct zip_archive *archive, uint64_t offset,
                      struct directory *directory, struct err *err)
{
    struct feed *feed = open_feed(archive, offset, END64_LEN, err);

    if (!feed)
        return -1;

    int rc = feed_starts_with(feed, STR(END64_MAGIC)) ? 0 : corrupt(err);

    directory->count = little_endian(feed->at + END64_COUNT, 8);
    directory->size = little_endian(feed->at + END64_SIZE, 8);
    directory->offset = little_endian(feed->at + END64_OFFSET, 8);
    stream_free(&feed->stream);
    return rc;
}

/* The end record is last, but for a comment of up to 64 KiB. */
static int read_end(const struct zip_archive *archive, const uint8_t *tail, size_t len,
                    struct directory *directory, struct err *err)
{
    for (size_t after = END_LEN; after <= len; after++) {
        const uint8_t *end = tail + len - after;

        if (memcmp(end, END_MAGIC, MAGIC_LEN) != 0 ||
            little_endian(end + END_COMMENT_LEN, 2) > after - END_LEN)
            continue;
        if (end - tail >= LOCATOR_LEN && memcmp(end - LOCATOR_LEN, LOCATOR_MAGIC, MAGIC_LEN) == 0)
            return read_end64(archive, little_endian(end - LOCATOR_LEN + LOCATOR_OFFSET, 8),
                              directory, err);
        if (little_endian(end + END_DISK, 2))
            return err_set(err, "the zip is split into several files; unpack it first");
        directory->count = little_endian(end + END_COUNT, 2);
        directory->size = little_endian(end + END_SIZE, 4);
        directory->offset = little_endian(end + END_OFFSET, 4);
        return 0;
    }
    return err_set(err, "corrupt zip: it has no directory at its end, so it may be cut short");
}

static int find_directory(const struct zip_archive *archive, struct directory *directory,
                          struct err *err)
{
    uint64_t size = (uint64_t)archive->file->part.size;
    size_t len = MIN(size, LOCATOR_LEN + END_LEN + UINT16_MAX);
    struct feed *tail = open_feed(archive, size - len, len, err);

    if (!tail)
        return -1;

    int rc = read_end(archive, tail->at, len, directory, err);

    stream_free(&tail->stream);
    return rc;
}

/* Those of `numbers` that did not fit in 32 bits follow in order, in an extra field. */
static void widen(uint64_t *numbers, size_t count, const uint8_t *extra, size_t len)
{
    while (len >= EXTRA_HEADER_LEN) {
        const uint8_t *at = extra + EXTRA_HEADER_LEN;
        const uint8_t *end = at + MIN(little_endian(extra + 2, 2), len - EXTRA_HEADER_LEN);

        for (size_t i = 0; little_endian(extra, 2) == EXTRA_ZIP64 && i < count; i++) {
            if (numbers[i] == UINT32_MAX && end - at >= 8) {
                numbers[i] = little_endian(at, 8);
                at += 8;
            }
        }
        len -= (size_t)(end - extra);
        extra = end;
    }
}

static int add_entry(const struct listed_file *zip, const uint8_t *record, file_list *entries,
                     struct err *err)
{
    enum { PLAIN, STORED, PLACE };
    uint64_t numbers[] = {little_endian(record + PLAIN_SIZE, 4),
                          little_endian(record + STORED_SIZE, 4),
                          little_endian(record + OFFSET, 4)};
    size_t name_len = little_endian(record + NAME_LEN, 2);

    widen(numbers, ARRAY_LEN(numbers), record + ENTRY_LEN + name_len,
          little_endian(record + EXTRA_LEN, 2));
    if (MAX(numbers[STORED], numbers[PLACE]) > (uint64_t)zip->part.size)
        return corrupt(err);

    char *name = xasprintf("%.*s", (int)name_len, (const char *)record + ENTRY_LEN);

    for (char *at = name; (at = strchr(at, '\\'));) /* as PowerShell writes them */
        *at = '/';
    if (path_is_litter(name)) {
        free(name);
        return 0;
    }

    struct log_part part = {
        .address = xstrdup(zip->part.address),
        .zip_entry = name,
        .size = (int64_t)numbers[STORED],
        .mtime_ns = zip->part.mtime_ns,
        .etag = zip->part.etag ? xstrdup(zip->part.etag) : NULL,
        .zip_offset = (int64_t)numbers[PLACE],
        .zip_crc = (int64_t)little_endian(record + CRC, 4),
    };

    file_list_add(entries, xasprintf("%s" ZIP_SEPARATOR "%s", zip->name, name), part);
    return 0;
}

/* Goes by the directory's size, since writers without zip64 let the count wrap at 65,536. */
static int read_entries(const struct listed_file *zip, const struct directory *directory,
                        struct feed *feed, file_list *entries, struct err *err)
{
    for (uint64_t done = 0, count = 1; done < directory->size; count++) {
        if (MAX(count, directory->count) > ZIP_ENTRY_LIMIT)
            return err_set(err, "it is past the zip entry limit of %d", ZIP_ENTRY_LIMIT);
        if (need(feed, ENTRY_LEN, err) < 0)
            return -1;
        if (!feed_starts_with(feed, STR(ENTRY_MAGIC)))
            return corrupt(err);

        size_t len = ENTRY_LEN + little_endian(feed->at + NAME_LEN, 2) +
                     little_endian(feed->at + EXTRA_LEN, 2) +
                     little_endian(feed->at + COMMENT_LEN, 2);

        if (need(feed, len, err) < 0 || add_entry(zip, feed->at, entries, err) < 0)
            return -1;
        feed->at += len;
        done += len;
    }
    return 0;
}

int zip_list(const struct zip_archive *archive, file_list *entries, struct err *err)
{
    struct directory directory;

    if (find_directory(archive, &directory, err) < 0)
        return -1;

    struct feed *feed = open_feed(archive, directory.offset, 0, err);

    if (!feed)
        return -1;

    int rc = read_entries(archive->file, &directory, feed, entries, err);

    stream_free(&feed->stream);
    return rc;
}
