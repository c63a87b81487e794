/* One line of JSON. Every scanner must give the portable one's answers, and the tree that the
 * cursor reads must be the one that jansson reads. */
#include <jansson.h>

#include "core/base/utf8.h"
#include "core/json/cursor.h"
#include "tests/fuzz/fuzz.h"

#define MAX_DEPTH 1000 /* within jansson's own */
#define START_STRIDE 29

static json_t *read_value(struct cursor *c, int depth);

static json_t *read_scalar(struct cursor *c)
{
    struct cursor as_number = *c;
    struct buf scratch = {0};
    struct str text = {0};
    int64_t whole = 0;
    bool flag = false;

    if (*c->at == 't' || *c->at == 'f')
        return cursor_bool(c, &flag) ? json_boolean(flag) : NULL;
    if (*c->at == '"') {
        if (!cursor_string(c, &text))
            return NULL;
        text = json_unescape(text, &scratch);

        json_t *string = json_stringn_nocheck(text.at, text.len);

        buf_release(&scratch);
        return string;
    }

    bool is_int = cursor_int(c, &whole);

    if (!cursor_number(&as_number, &text))
        return NULL;
    *c = as_number;
    if (!text.at)
        return json_null();
    return is_int && strspn(text.at, "-0123456789") >= text.len ? json_integer(whole)
                                                                : json_real(strtod(text.at, NULL));
}

static bool read_member(struct cursor *c, json_t *object, int depth)
{
    struct cursor as_known_key = *c;
    char room[CURSOR_KEY_MAX];
    struct buf scratch = {0};
    struct str key, known_key;

    if (!cursor_raw_key(c, &key))
        return false;
    key = json_unescape(key, &scratch);
    REQUIRE(cursor_key(&as_known_key, &known_key, room) &&
                (key.len > CURSOR_KEY_MAX || str_equal(key, known_key)),
            "the two readers of keys disagree");

    bool ok = json_object_setn_new_nocheck(object, key.at, key.len, read_value(c, depth)) == 0;

    buf_release(&scratch);
    return ok;
}

static json_t *read_container(struct cursor *c, int depth)
{
    bool is_object = *c->at == '{';
    json_t *container = is_object ? json_object() : json_array();
    enum cursor_step step = depth < MAX_DEPTH ? cursor_open(c, *c->at) : STEP_BAD;

    while (step == STEP_MORE) {
        bool ok = is_object ? read_member(c, container, depth + 1)
                            : json_array_append_new(container, read_value(c, depth + 1)) == 0;

        step = ok ? cursor_next(c, is_object ? '}' : ']') : STEP_BAD;
    }
    if (step == STEP_DONE)
        return container;
    json_decref(container);
    return NULL;
}

static json_t *read_value(struct cursor *c, int depth)
{
    char first = cursor_peek(c);
    struct cursor skipper = *c;
    json_t *value = first == '{' || first == '[' ? read_container(c, depth) : read_scalar(c);
    bool skipped = cursor_skip(&skipper);

    REQUIRE(!value || (skipped && skipper.at == c->at), "skipping and reading end apart");
    return value;
}

static void compare_with_jansson(struct str line, const struct scanner *scanner)
{
    struct cursor c = cursor_over(line, scanner);
    json_error_t error;
    json_t *want = json_loadb(line.at, line.len, JSON_DECODE_ANY, &error);
    json_t *got = read_value(&c, 0);
    bool accepted = got && cursor_at_end(&c);

    /* jansson takes a NUL byte after a number or a word for white space. It refuses what the cursor
     * repairs (bad UTF-8, a lone surrogate or NUL in an escape), and integers beyond 64 bits. */
    if (want && line.len < 2 * MAX_DEPTH && !memchr(line.at, '\0', line.len))
        REQUIRE(accepted && json_equal(got, want), "%s misreads the line", scanner->name);
    if (!want && utf8_is_clean(line) && json_error_code(&error) != json_error_numeric_overflow &&
        !memmem(line.at, line.len, "\\u", 2))
        REQUIRE(!accepted, "%s accepts: %s", scanner->name, error.text);
    json_decref(got);
    json_decref(want);
}

static void compare_with_portable(struct str line)
{
    const struct scanner *portable = scanners[nscanners - 1];
    const char *end = line.at + line.len;

    for (const char *at = line.at; at <= end; at += START_STRIDE) {
        const char *stop = portable->string_stop(at), *close = portable->container_end(at, end);

        for (size_t i = 0; i + 1 < nscanners; i++)
            REQUIRE(!scanners[i]->is_supported() || (scanners[i]->string_stop(at) == stop &&
                                                     scanners[i]->container_end(at, end) == close),
                    "%s differs from the portable scanner at byte %td", scanners[i]->name,
                    at - line.at);
    }
}

void fuzz_one(struct str input)
{
    struct str line = fuzz_take_line(&input);
    char *padded = xmalloc(line.len + 1 + LINE_PADDING);

    /* As in a log, the padding is whatever follows. */
    memset(padded, '}', line.len + 1 + LINE_PADDING);
    memcpy(padded + line.len + 1, input.at, MIN(input.len, LINE_PADDING));
    line.at = memcpy(padded, line.at, line.len);
    padded[line.len] = '\n';
    compare_with_portable(line);
    for (size_t i = 0; i < nscanners; i++)
        if (scanners[i]->is_supported())
            compare_with_jansson(line, scanners[i]);
    free(padded);
}
