#include "core/input/lines.h"

#include <stdio.h>

#include "core/base/file.h"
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

/* Mostly short lines, some longer than a block, and two that make a block oversized. */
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

TEST_ROUNDS(lines_are_the_same_with_and_without_read_ahead, 2)
{
    struct buf text = long_text(1);
    struct buf got = {0};
    struct log log = {0};
    struct err err;

    add_part(&log, buf_str(&text));

    struct line_reader *reader = line_reader_new(&log, row);

    assert_ok(read_lines(reader, &got, &err));
    ck_assert(str_equal(buf_str(&got), buf_str(&text)));
    ck_assert_int_eq(line_reader_consumed(reader), log_size(&log));
    ck_assert(!line_reader_was_cut(reader));
    line_reader_free(reader);
    log_release(&log);
    buf_release(&got);
    buf_release(&text);
}

TEST(a_reader_can_be_freed_anywhere_and_its_thread_reports_errors)
{
    struct buf text = long_text(2);
    struct log log = {0};
    struct str line;
    struct err err;

    add_part(&log, buf_str(&text));
    add_part(&log, STR("\x28\xB5\x2F\xFD\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"));
    for (int stop = 0; stop < 7000; stop += 999) {
        struct line_reader *reader = line_reader_new(&log, true);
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

static void expect_lines_and_release(struct log *log, const char *expected)
{
    struct line_reader *reader = line_reader_new(log, false);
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
