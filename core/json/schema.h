/* Readers for objects and arrays, generated from a description of their shape:
 *
 *     #define INPUT_FIELDS(X) \
 *         X("Bytes Read", cursor_int(c, &to->bytes)) \
 *         X("Data Read Method", cursor_skip(c))
 *     JSON_OBJECT(read_input, struct input, INPUT_FIELDS)
 *
 * defines `static bool read_input(struct cursor *c, struct input *to)`. Each field gives its key,
 * and the expression that reads its value.
 *
 * List the fields in the order in which Spark writes them. The reader first guesses that they
 * come in that order, at the cost of a word comparison or two each, whether the field is there or
 * not. Any other key, order or spacing takes one general match, after which guessing resumes. So a
 * field that is only skipped is worth listing if it is in a frequent event. */
#ifndef CORE_JSON_SCHEMA_H
#define CORE_JSON_SCHEMA_H

#include "core/json/cursor.h"

#define JSON_GUESS_FIELD_(key, read) \
    if (cursor_take(c, "\"" key "\":")) { \
        if (UNLIKELY(!(read))) \
            return false; \
        if (!cursor_take(c, ",")) \
            continue; \
    }

#define JSON_MATCH_FIELD_(key, read) str_equal(found_key, STR(key)) ? (read):

#define JSON_OBJECT(function, type, FIELDS) \
    __attribute__((noinline)) static bool function##_any_member(struct cursor *c, type *to) \
    { \
        char room[CURSOR_KEY_MAX]; \
        struct str found_key; \
        return cursor_key(c, &found_key, room) && (FIELDS(JSON_MATCH_FIELD_) cursor_skip(c)); \
    } \
    static bool function(struct cursor *c, type *to) \
    { \
        enum cursor_step step = cursor_open(c, '{'); \
        for (; step == STEP_MORE; step = cursor_next(c, '}')) { \
            FIELDS(JSON_GUESS_FIELD_) \
            if (!function##_any_member(c, to)) \
                return false; \
        } \
        return step == STEP_DONE; \
    }

/* The same for an array; `read` reads one element. */
#define JSON_ARRAY(function, type, read) \
    static bool function(struct cursor *c, type *to) \
    { \
        enum cursor_step step = cursor_open(c, '['); \
        while (step == STEP_MORE) \
            step = (read) ? cursor_next(c, ']') : STEP_BAD; \
        return step == STEP_DONE; \
    }

/* The same for an object whose keys are data; `read` reads the value of `key`, which is raw. */
#define JSON_MAP(function, type, read) \
    static bool function(struct cursor *c, type *to) \
    { \
        enum cursor_step step = cursor_open(c, '{'); \
        for (struct str key; step == STEP_MORE;) \
            step = cursor_raw_key(c, &key) && (read) ? cursor_next(c, '}') : STEP_BAD; \
        return step == STEP_DONE; \
    }

/* These skip a value, sooner than cursor_skip() if it has the expected type. */
HOT bool cursor_skip_bool(struct cursor *c)
{
    return cursor_take(c, "true") || cursor_take(c, "false") || cursor_skip(c);
}

HOT bool cursor_skip_int(struct cursor *c)
{
    int64_t value;
    const char *after = scan_digits(c->at, &value);

    if (after == c->at || (*after != ',' && *after != '}'))
        return cursor_skip(c);
    c->at = after;
    return true;
}

HOT bool cursor_skip_string(struct cursor *c)
{
    struct str raw;

    return *c->at == '"' ? cursor_string(c, &raw) : cursor_skip(c);
}

#endif
