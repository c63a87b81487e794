#include "core/input/lines.h"

#include <stdio.h>
#include <zstd.h>

#include "core/base/file.h"
#include "core/base/threads.h"
#include "tests/unit/unit.h"

/* Adds a part to `log`, and returns its path. */
static const char *add_part(struct log *log, struct str contents)
{
    char *path = xasprintf("%s/part-%zu", unit_scratch_directory(), log->parts.len + 1);
    FILE *file = fopen(path, "we");

    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(contents.at, 1, contents.len, file), contents.len);
    ck_assert_int_eq(fclose(file), 0);
    VEC_PUSH(log->parts, (struct log_part){.address = path, .size = (int64_t)contents.len});
    return path;
}

/* Appends each line with its '\n', reading its padding too for the sanitizer's sake. */
static int read_lines(struct line_reader *reader, struct buf *out, struct err *err)
{
    struct str line;
    int rc;

    while ((rc = line_reader_next(reader, &line, err)) > 0) {
        buf_add(out, line.at, line.len + 1 + LINE_PADDING);
        out->len -= LINE_PADDING;
    }
    return rc;
}

/* Mostly short lines, some longer than a piece, and two that come in fragments. */
static struct buf long_text(uint64_t seed)
{
    struct buf text = {0};

    for (int line = 0; line < 6000; line++) {
        size_t len = unit_random(&seed) % (line % 300 ? 3000 : 700000);

        buf_add_repeated(&text, (char)('a' + line % 26), line / 2 == 2000 ? 5000000 : len);
        buf_add_char(&text, '\n');
    }
    return text;
}

static void allow_threads(size_t count)
{
    static atomic_size_t allowed;

    allowed = count;
    threads_follow(&allowed);
}

TEST_ROUNDS(plain_lines_are_the_same_on_any_number_of_threads, 3)
{
    struct buf text = long_text(1);
    struct buf got = {0};
    struct log log = {0};
    struct err err;

    add_part(&log, buf_str(&text));

    allow_threads(1 + (size_t)row * 3);

    struct line_reader *reader = line_reader_new(&log, NULL);

    assert_ok(read_lines(reader, &got, &err));
    ck_assert(str_equal(buf_str(&got), buf_str(&text)));
    ck_assert_int_eq(line_reader_consumed(reader), log_size(&log));
    ck_assert(!line_reader_was_cut(reader));
    line_reader_free(reader);
    log_release(&log);
    buf_release(&got);
    buf_release(&text);
}

TEST(a_reader_can_be_freed_anywhere_and_its_threads_report_errors)
{
    struct buf text = long_text(2);
    struct log log = {0};
    struct str line;
    struct err err;

    add_part(&log, buf_str(&text));
    add_part(&log, STR("\x28\xB5\x2F\xFD\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"));
    allow_threads(4);
    for (int stop = 0; stop < 7000; stop += 999) {
        struct line_reader *reader = line_reader_new(&log, NULL);
        int rc = 1;

        for (int i = 0; i < stop && rc > 0; i++)
            rc = line_reader_next(reader, &line, &err);
        ck_assert(stop > 5000 || rc == 1);
        ck_assert(stop < 6000 || (rc < 0 && text_contains(err.message, "part-2': corrupt zstd")));
        line_reader_free(reader);
    }
    log_release(&log);
    buf_release(&text);
}

#define TINY_PIECE 256

static void add_frame(struct buf *stored, struct str text)
{
    size_t room = ZSTD_compressBound(text.len);

    stored->len += ZSTD_compress(buf_reserve(stored, room), room, text.at, text.len, 1);
}

/* Most frames end with a line, as Spark's do. Others end anywhere, and a few are above the limit.
 */
static void make_framed_text(uint64_t seed, struct buf *text, struct buf *stored)
{
    for (size_t line = 0, framed = 0; line < 1500; line++) {
        size_t len = unit_random(&seed) % (line % 200 ? 120 : 30000);

        while (len--)
            buf_add_char(text, (char)('a' + unit_random(&seed) % 26));
        buf_add_char(text, '\n');

        size_t end = text->len;

        if (line < 1499 && unit_random(&seed) % 4 == 0)
            end -= unit_random(&seed) % (end - framed);
        if (line == 1499 || unit_random(&seed) % 3 == 0) {
            add_frame(stored, (struct str){text->data + framed, end - framed});
            framed = end;
        }
    }
}

/* The lines, and then how the reading ended. */
static struct buf transcript(const struct log *log, size_t threads)
{
    struct line_reader *reader =
        line_reader_new(log, &(struct line_options){.piece_bytes = TINY_PIECE});
    struct buf got = {0};
    struct err err;

    allow_threads(threads);
    if (read_lines(reader, &got, &err) < 0)
        buf_add_text(&got, err.message);
    if (line_reader_was_cut(reader))
        buf_add_text(&got, "CUT");
    line_reader_free(reader);
    return got;
}

enum harm { UNHARMED, CUT_SHORT, DAMAGED, HARMS };

TEST_ROUNDS(frames_give_the_same_lines_and_errors_on_1_2_and_8_threads, 10 * HARMS)
{
    uint64_t seed = (uint64_t)row + 1;
    struct buf text = {0}, stored = {0};
    struct log log = {0};

    make_framed_text(seed, &text, &stored);
    add_part(&log, buf_str(&stored));

    size_t spot = stored.len / 2 + unit_random(&seed) % (stored.len / 2 - 64);

    if (row % HARMS == CUT_SHORT)
        stored.len = spot;
    if (row % HARMS == DAMAGED)
        memset(stored.data + spot, 0xFF, 64);
    add_part(&log, buf_str(&stored));
    add_part(&log, STR("last"));

    struct buf alone = transcript(&log, 1);

    ck_assert(alone.len > text.len && memcmp(alone.data, text.data, text.len) == 0);
    if (row % HARMS == UNHARMED) {
        ck_assert_uint_eq(alone.len, 2 * text.len + strlen("last\n"));
        ck_assert(memcmp(alone.data + text.len, text.data, text.len) == 0);
    }
    if (row % HARMS == CUT_SHORT)
        ck_assert(text_ends_with(buf_text(&alone), "\nlast\nCUT"));
    for (size_t threads = 2; threads <= 8; threads *= 4) {
        struct buf shared = transcript(&log, threads);

        ck_assert(str_equal(buf_str(&shared), buf_str(&alone)));
        buf_release(&shared);
    }
    log_release(&log);
    buf_release(&alone);
    buf_release(&stored);
    buf_release(&text);
}

static void expect_lines_and_release(struct log *log, const char *expected)
{
    struct line_reader *reader = line_reader_new(log, NULL);
    struct buf got = {0};
    struct err err;

    assert_ok(read_lines(reader, &got, &err));
    ck_assert_str_eq(buf_text(&got), expected);
    line_reader_free(reader);
    log_release(log);
    buf_release(&got);
}

TEST(parts_are_not_glued_and_lose_their_marks)
{
    struct log log = {0};

    add_part(&log, STR("\xEF\xBB\xBFone\r\n\ntwo"));
    add_part(&log, STR(""));
    add_part(&log, STR("\xEF\xBB\xBFthree"));
    expect_lines_and_release(&log, "one\r\n\ntwo\nthree\n");
}

TEST(a_log_that_finished_since_it_was_listed_is_followed)
{
    struct log log = {0};
    char *listed = xasprintf("%s.inprogress", add_part(&log, STR("done\n")));

    free(log.parts.items[0].address);
    log.parts.items[0].address = listed;
    expect_lines_and_release(&log, "done\n");
}
