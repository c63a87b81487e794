/* Stored bytes: the codecs' framings, UTF-16, and zips as files, as streams and as downloads. The
 * first byte picks the way in. */
#include "core/input/decode.h"
#include "core/input/lines.h"
#include "core/input/zip.h"
#include "tests/fuzz/fuzz.h"

#define STORED_FILE "stored"
/* A few bytes can expand to gigabytes. The tests of the limits cover that. */
#define MAX_TEXT_BYTES ((size_t)256 * 1024)

enum way { AS_STREAM, AS_ZIP_FILE, AS_DOWNLOAD, WAYS };

/* Whether the text ended, and did so without damage or a cut. */
static bool decode_whole(struct str stored, size_t step, struct buf *text)
{
    struct err err = {0};
    bool foreign;
    struct feed *feed = decode_text(stream_of_memory(stored, step), &foreign, &err);
    ssize_t got = feed ? 1 : -1;

    while (got > 0 && text->len < MAX_TEXT_BYTES) {
        got = stream_read(&feed->stream, buf_reserve(text, step), step, &err);
        text->len += (size_t)MAX(got, 0);
    }

    bool whole = fuzz_succeeded((int)got, &err) && got == 0 && !stream_was_cut(&feed->stream);

    stream_free(feed ? &feed->stream : NULL);
    return whole;
}

static void decode_in_two_sizes_of_read(struct str stored, size_t small_step)
{
    struct buf at_once = {0}, in_steps = {0};
    bool first_is_whole = decode_whole(stored, 65536, &at_once);
    bool second_is_whole = decode_whole(stored, small_step, &in_steps);

    if (first_is_whole && second_is_whole)
        REQUIRE(str_equal(buf_str(&at_once), buf_str(&in_steps)), "the size of a read matters");
    buf_release(&at_once);
    buf_release(&in_steps);
}

static void read_lines(const struct log *log)
{
    struct line_reader *reader = line_reader_new(log, NULL);
    struct err err = {0};
    struct str line;
    size_t total = 0;
    int rc = 0;

    while (total < MAX_TEXT_BYTES && (rc = line_reader_next(reader, &line, &err)) > 0) {
        char padding[1 + LINE_PADDING];

        memcpy(padding, line.at + line.len, sizeof padding);
        REQUIRE(padding[0] == '\n' && !memchr(line.at, '\n', line.len), "a line ends elsewhere");
        total += line.len + 1;
    }
    fuzz_succeeded(rc, &err);
    line_reader_free(reader);
}

static struct stream *open_stored_at(void *context, int64_t offset, struct err *err)
{
    (void)context;
    return stream_of_file(STORED_FILE, offset, err);
}

static void read_zip_file(int64_t size)
{
    char name[] = STORED_FILE;
    const struct listed_file file = {name, {.address = name, .size = size}};
    file_list entries = {0};
    log_list logs = {0};
    struct err err = {0};

    fuzz_succeeded(zip_list(&(struct zip_archive){&file, open_stored_at, NULL}, &entries, &err),
                   &err);
    layout_group(&entries, &logs);
    VEC_EACH (log, logs) {
        REQUIRE(log_size(log) >= 0, "a negative size");
        read_lines(log);
    }
    log_list_release(&logs);
}

void fuzz_one(struct str input)
{
    unsigned selector = fuzz_take_selector(&input);
    struct log log = fuzz_log_at(STORED_FILE);

    fuzz_write_file(STORED_FILE, input);
    log.parts.items[0].is_download = selector % WAYS == AS_DOWNLOAD;
    if (selector % WAYS == AS_STREAM)
        decode_in_two_sizes_of_read(input, 1 + selector / WAYS);
    if (selector % WAYS == AS_ZIP_FILE)
        read_zip_file((int64_t)input.len);
    else
        read_lines(&log);
    log_release(&log);
}
