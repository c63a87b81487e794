#include "core/events/accumulables.h"

#include <math.h>

#include "core/events/families.h"

#define MS_PER_MINUTE 60000

/* Passes the digits at the front of `*text`, and gives their value; -1 if there is none. */
static int64_t take_number(struct str *text)
{
    struct str digits = {text->at, 0};
    int64_t value = -1;

    while (digits.len < text->len && text->at[digits.len] >= '0' && text->at[digits.len] <= '9')
        digits.len++;
    str_to_int(digits, &value);
    *text = (struct str){text->at + digits.len, text->len - digits.len};
    return value;
}

static bool take_one_of(struct str *text, const char *bytes)
{
    if (!text->len || !text->at[0] || !strchr(bytes, text->at[0]))
        return false;
    *text = (struct str){text->at + 1, text->len - 1};
    return true;
}

/* The JVM's locale picks the decimal mark, and its rounding can give 60 seconds. */
static int64_t clock_ms(struct str text)
{
    int64_t hours = take_number(&text);
    int64_t minutes = take_one_of(&text, ":") ? take_number(&text) : -1;
    int64_t seconds = take_one_of(&text, ":") ? take_number(&text) : -1;

    if (hours < 0 || minutes < 0 || minutes > 60 || seconds < 0 || seconds > 60 ||
        !take_one_of(&text, ".,"))
        return NO_VALUE;

    int64_t ms = minutes * MS_PER_MINUTE + seconds * 1000;

    for (int64_t i = 0, weight = 100; i < (int64_t)text.len; i++, weight /= 10) {
        if (text.at[i] < '0' || text.at[i] > '9')
            return NO_VALUE;
        ms += (text.at[i] - '0') * weight;
    }
    return checked_add(checked_multiply(hours, 60 * MS_PER_MINUTE), ms);
}

/* What stands before the bracket is rounded, so only the exact count is read. */
static int64_t bracketed_bytes(struct str text)
{
    const char *bracket = memchr(text.at, '(', text.len);

    if (!bracket || text.at[0] < '0' || text.at[0] > '9')
        return NO_VALUE;
    text = str_between(bracket + 1, text.at + text.len);

    int64_t bytes = take_number(&text);

    return bytes >= 0 && str_is(text, " bytes)") ? bytes : NO_VALUE;
}

static struct decimal real_number(struct str text)
{
    char copy[NUMBER_TEXT_MAX] = "", *end;

    if (text.len >= sizeof copy)
        return NO_DECIMAL;
    memcpy(copy, text.at, text.len);

    double value = strtod(copy, &end);

    /* A run of digits that is too long for an integer is some user's text, not a quantity. */
    if (end != copy + text.len || strspn(copy, "0123456789+-.eE") != text.len || !strchr(copy, '.'))
        return NO_DECIMAL;
    if (value == trunc(value))
        return (struct decimal){number_round(value), 0};
    return (struct decimal){number_round(value * ACCUMULATOR_UNIT), ACCUMULATOR_PLACES};
}

struct decimal accumulable_parse(struct str text)
{
    int64_t whole = NO_VALUE;

    if (!text.len)
        return NO_DECIMAL;
    if (!str_to_int(text, &whole))
        whole = MAX(clock_ms(text), bracketed_bytes(text));
    return whole == NO_VALUE ? real_number(text) : (struct decimal){whole, 0};
}

static bool read_any_value(struct cursor *c, struct decimal *value)
{
    struct str text;

    if (!cursor_span(c, &text))
        return false;
    *value = accumulable_parse(text.at[0] == '"' ? (struct str){text.at + 1, text.len - 2} : text);
    return true;
}

/* Spark's own metrics are numbers, and all others are strings, nearly always of digits. */
HOT bool read_value(struct cursor *c, struct decimal *value)
{
    bool quoted = *c->at == '"';
    const char *digits = c->at + quoted, *after = scan_digits(digits, &value->digits);

    if (UNLIKELY(after == digits || *after != (quoted ? '"' : ',')))
        return read_any_value(c, value);
    value->places = 0;
    c->at = after + quoted;
    return true;
}

HOT bool skip_value(struct cursor *c)
{
    return *c->at == '"' ? cursor_skip_string(c) : cursor_skip_int(c);
}

/* clang-format off */
#define ACCUMULABLE_FIELDS(X, read_update, read_total) \
    X("ID", cursor_int(c, &to->id)) \
    X("Name", cursor_string(c, &to->name)) \
    X("Update", read_update) \
    X("Value", read_total) \
    X("Internal", cursor_skip_bool(c)) \
    X("Count Failed Values", cursor_skip_bool(c)) \
    X("Metadata", cursor_take(c, "\"sql\"") || cursor_skip(c))
/* clang-format on */

#define TASK_ENTRY_FIELDS(X) ACCUMULABLE_FIELDS(X, read_value(c, &to->value), skip_value(c))
#define STAGE_ENTRY_FIELDS(X) ACCUMULABLE_FIELDS(X, skip_value(c), read_value(c, &to->value))
JSON_OBJECT(read_task_entry, struct accumulable, TASK_ENTRY_FIELDS)
JSON_OBJECT(read_stage_entry, struct accumulable, STAGE_ENTRY_FIELDS)

HOT bool add_entry(struct cursor *c, accumulable_list *list,
                   bool (*read)(struct cursor *, struct accumulable *))
{
    struct accumulable *entry = VEC_ADD(*list);

    *entry = (struct accumulable){.id = NO_VALUE, .value = NO_DECIMAL};
    return read(c, entry) && entry->id != NO_VALUE;
}

JSON_ARRAY(read_task_entries, accumulable_list, add_entry(c, to, read_task_entry))
JSON_ARRAY(read_stage_entries, accumulable_list, add_entry(c, to, read_stage_entry))

bool read_task_accumulables(struct cursor *c, accumulable_list *list)
{
    return read_task_entries(c, list);
}

bool read_stage_accumulables(struct cursor *c, accumulable_list *list)
{
    return read_stage_entries(c, list);
}

static struct stage_accumulator *find_or_add(struct decoder *decoder, struct stage *stage,
                                             const struct accumulable *item)
{
    struct stage_accumulator *entry = stage_accumulator_find(decoder->app, stage, item->id);

    return entry
               ? entry
               : stage_accumulator_add(decoder->app, stage, item->id, decoded(decoder, item->name));
}

void add_task_updates(struct decoder *decoder, struct stage_attempt *attempt)
{
    struct app *app = decoder->app;
    struct stage *stage = attempt->stage;
    /* The tasks of a stage list much the same ids in the same order, which saves the look-up. */
    struct stage_accumulator **likely = &stage->likely_first;

    VEC_EACH (item, decoder->accumulables) {
        if (UNLIKELY(item->value.digits == NO_VALUE))
            continue;
        if (UNLIKELY(!*likely || (*likely)->id != item->id))
            *likely = find_or_add(decoder, stage, item);

        struct stage_accumulator *entry = *likely;

        series_add(&entry->updates, &app->arena,
                   accumulator_scale(app, entry->accumulator, item->value));
        if (UNLIKELY(entry->accumulator->is_semaphore_wait) && !item->value.places)
            attempt->semaphore_wait_ms =
                checked_add(attempt->semaphore_wait_ms, item->value.digits);
        likely = &entry->likely_next;
    }
}

void add_closing_values(struct decoder *decoder, struct stage *stage)
{
    VEC_EACH (item, decoder->accumulables) {
        struct stage_accumulator *entry = find_or_add(decoder, stage, item);

        if (item->value.digits != NO_VALUE) {
            int64_t value = accumulator_scale(decoder->app, entry->accumulator, item->value);

            entry->closing_value = MAX(entry->closing_value, value);
        }
    }
}
