/* jansson is the cursor's oracle: on every line of every fixture and on mutations of them, with
 * each scanner, both must accept the same lines and read the same values. */
#include <jansson.h>

#include "core/base/utf8.h"
#include "core/input/lines.h"
#include "core/json/cursor.h"
#include "scheduler/discover.h"
#include "tests/unit/unit.h"

#define MUTATIONS_PER_LINE 3
#define MUTATED_MAX_BYTES 8192

/* Reads one value in full. It must equal `want`, unless that is NULL. */
static bool walk(struct cursor *c, const json_t *want);

static bool walk_object(struct cursor *c, const json_t *want)
{
    enum cursor_step step = cursor_open(c, '{');
    struct buf scratch = {0};
    size_t count = 0;

    for (struct str key; step == STEP_MORE; count++) {
        bool ok = cursor_raw_key(c, &key);

        key = ok ? json_unescape(key, &scratch) : STR("");

        const json_t *member = json_object_getn(want, key.at, key.len);

        step = ok && (member || !want) && walk(c, member) ? cursor_next(c, '}') : STEP_BAD;
    }
    buf_release(&scratch);
    return step == STEP_DONE &&
           (!want || (json_is_object(want) && json_object_size(want) == count));
}

static bool walk_array(struct cursor *c, const json_t *want)
{
    enum cursor_step step = cursor_open(c, '[');
    size_t count = 0;

    while (step == STEP_MORE)
        step = walk(c, json_array_get(want, count++)) ? cursor_next(c, ']') : STEP_BAD;
    return step == STEP_DONE && (!want || (json_is_array(want) && json_array_size(want) == count));
}

static bool walk_string(struct cursor *c, const json_t *want)
{
    struct buf scratch = {0};
    struct str raw = {0};
    bool ok = cursor_string(c, &raw) &&
              (!want || (json_is_string(want) &&
                         str_is(json_unescape(raw, &scratch), json_string_value(want))));

    buf_release(&scratch);
    return ok;
}

static bool walk_scalar(struct cursor *c, const json_t *want)
{
    struct cursor as_int = *c;
    struct str text = {0};
    int64_t value = 0;
    bool flag = false, is_int = cursor_int(&as_int, &value);

    if (*c->at == 't' || *c->at == 'f')
        return cursor_bool(c, &flag) && (!want || want == json_boolean(flag));
    if (!cursor_number(c, &text))
        return false;
    if (is_int && as_int.at != c->at)
        ck_abort_msg("cursor_int ends elsewhere in %.30s", text.at);
    if (json_is_integer(want))
        return is_int && text.at && value == json_integer_value(want);
    if (json_is_real(want))
        return text.at && strtod(text.at, NULL) == json_real_value(want);
    return !want || (json_is_null(want) && !text.at);
}

static bool walk(struct cursor *c, const json_t *want)
{
    char first = cursor_peek(c);
    struct cursor skipped = *c;
    bool ok = first == '{'   ? walk_object(c, want)
              : first == '[' ? walk_array(c, want)
              : first == '"' ? walk_string(c, want)
                             : walk_scalar(c, want);

    if (ok && (!cursor_skip(&skipped) || skipped.at != c->at))
        ck_abort_msg("%s: skipping and reading end at different places", c->scanner->name);
    return ok;
}

/* What jansson refuses, but a log's reader must take: text is repaired, and a number that is too
 * large matters only in a field that is used. */
static bool is_tolerated(const json_error_t *error, struct str line)
{
    enum json_error_code code = json_error_code(error);

    return !utf8_is_clean(line) || code == json_error_null_character ||
           code == json_error_null_byte_in_key || code == json_error_numeric_overflow ||
           code == json_error_duplicate_key || text_starts_with(error->text, "invalid Unicode");
}

/* Returns whether the line is JSON. Check's assertions each cost a system call, hence the ifs. */
static bool hold_against_jansson(struct str line)
{
    json_error_t error;
    json_t *want = json_loadb(line.at, line.len, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    bool is_json = want;
    const char *portable_end = NULL;

    for (size_t i = nscanners; i-- > 0;) {
        if (!scanners[i]->is_supported())
            continue;

        struct cursor c = cursor_over(line, scanners[i]), skipped = c;
        bool accepted = walk(&c, want) && cursor_at_end(&c);
        const char *skip_end = cursor_skip(&skipped) ? skipped.at : NULL;

        if (accepted != is_json && (is_json || !is_tolerated(&error, line)))
            ck_abort_msg("%s %s %.*s", scanners[i]->name, accepted ? "accepts" : "misreads",
                         (int)MIN(line.len, 2000), line.at);
        if (i == nscanners - 1)
            portable_end = skip_end;
        else if (skip_end != portable_end)
            ck_abort_msg("%s skips unlike the portable scanner", scanners[i]->name);
    }
    json_decref(want);
    return is_json;
}

/* The padding is hostile, and exactly as long as promised, so that the sanitizer sees an overrun.
 */
static bool hold_copy(struct str line)
{
    char *copy = xmalloc(line.len + 1 + LINE_PADDING);

    memcpy(copy, line.at, line.len);
    copy[line.len] = '\n';
    for (size_t i = 0; i < LINE_PADDING; i++)
        copy[line.len + 1 + i] = "\"}]1"[i % 4];

    bool is_json = hold_against_jansson((struct str){copy, line.len});

    free(copy);
    return is_json;
}

static void mutate(struct str line, uint64_t *seed, struct buf *out)
{
    static const char *const pieces[] = {
        "\"",      "\\",      "\\\\", "\\\"", "{",  "}", "[",  "]",         ",",
        ":",       " ",       "\t",   "0",    "-",  ".", "e9", "null",      "\x01",
        "\\u00e9", "\\uD83D", "\xc3", "\\u1", "[]", "",  "",   "123456789",
    };
    size_t at = unit_random(seed) % line.len, dropped = unit_random(seed) % 3;

    buf_reset(out);
    buf_add(out, line.at, at);
    buf_add_text(out, pieces[unit_random(seed) % ARRAY_LEN(pieces)]);
    if (unit_random(seed) % 16 && at + dropped < line.len)
        buf_add(out, line.at + at + dropped, line.len - at - dropped);
}

struct tally {
    size_t lines, valid_mutants, invalid_mutants;
};

static void hold_log(const struct log *log, uint64_t seed, struct tally *tally)
{
    struct line_reader *reader = line_reader_new(log, NULL);
    struct buf mutant = {0};
    struct str line;
    struct err err;
    int rc;

    while ((rc = line_reader_next(reader, &line, &err)) > 0) {
        tally->lines += hold_against_jansson(line);
        for (int i = 0; line.len && line.len < MUTATED_MAX_BYTES && i < MUTATIONS_PER_LINE; i++) {
            mutate(line, &seed, &mutant);
            ++*(hold_copy(buf_str(&mutant)) ? &tally->valid_mutants : &tally->invalid_mutants);
        }
    }
    assert_ok(rc);
    buf_release(&mutant);
    line_reader_free(reader);
}

TEST(fixtures_and_their_mutations_read_as_in_jansson)
{
    log_list logs = {0};
    struct tally tally = {0};

    discover_logs(&(struct discovery){.recursive = true},
                  (char *[]){"fixtures/logs", "fixtures/causes"}, 2, &logs);
    for (size_t i = 0; i < logs.len; i++)
        if (!logs.items[i].problem)
            hold_log(&logs.items[i], i, &tally);
    ck_assert_uint_gt(tally.lines, 10000);
    ck_assert_uint_gt(tally.valid_mutants, 1000);
    ck_assert_uint_gt(tally.invalid_mutants, 1000);
    log_list_release(&logs);
}

/* Runs of backslashes of every length, across every place in a vector block. */
TEST(escapes_are_followed_across_blocks)
{
    struct buf line = {0};

    for (size_t lead = 0; lead < 130; lead++) {
        for (size_t run = 0; run < 70; run++) {
            buf_reset(&line);
            buf_add_text(&line, "[\"");
            buf_add_repeated(&line, ']', lead);
            buf_add_repeated(&line, '\\', run);
            buf_add_text(&line, "\",[]]");
            if (hold_copy(buf_str(&line)) != (run % 2 == 0))
                ck_abort_msg("%zu backslashes after %zu bytes", run, lead);
        }
    }
    buf_release(&line);
}

static const struct {
    const char *json;
    bool valid;
} edges[] = {
    {"[0,-0,7,12345678,123456789,1234567890123456,12345678901234567]", true},
    {"{\"a\":9223372036854775807,\"b\":-9223372036854775808,\"c\":1.0E10}", true},
    {" { \"a\" : [ 1 , { } , null , true ] }\r", true},
    {"[\"\\uD83D\\uDE00 \\/ \\b\"]", true},
    {"{\"a\":01}", false},
    {"{\"a\":1,}", false},
    {"{\"a\":1.}", false},
    {"[tru]", false},
    {"{null:1}", false},
    {"[\"\\x\"]", false},
    {"[1}", false},
    {"", false},
};

TEST_ROWS(edges_of_the_grammar, edges)
{
    ck_assert_msg(hold_copy(str_of(edges[row].json)) == edges[row].valid, "%s", edges[row].json);
}

TEST(what_cannot_be_text_is_replaced)
{
    struct buf scratch = {0};

    ck_assert_str_eq(json_unescape(STR("a\\uD83Db\\uDE00\\u0000"), &scratch).at,
                     "a\uFFFDb\uFFFD\uFFFD");
    buf_release(&scratch);
}
