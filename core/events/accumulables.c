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

#define VALUE_KEY ",\"Value\":"

/* An entry that is read in full. */
struct raw_entry {
    int64_t id;
    struct str name;
    struct decimal value;
    const char *update_start, *update_end, *total_start, *total_end;
};

static bool read_update(struct cursor *c, struct raw_entry *entry)
{
    entry->update_start = c->at;
    return read_value(c, &entry->value) && (entry->update_end = c->at);
}

static bool skip_total(struct cursor *c, struct raw_entry *entry)
{
    entry->total_start = c->at;
    return skip_value(c) && (entry->total_end = c->at);
}

/* clang-format off */
#define ACCUMULABLE_FIELDS(X, on_update, on_total) \
    X("ID", cursor_int(c, &to->id)) \
    X("Name", cursor_string(c, &to->name)) \
    X("Update", on_update) \
    X("Value", on_total) \
    X("Internal", cursor_skip_bool(c)) \
    X("Count Failed Values", cursor_skip_bool(c)) \
    X("Metadata", cursor_take(c, "\"sql\"") || cursor_skip(c))
/* clang-format on */

#define TASK_ENTRY_FIELDS(X) ACCUMULABLE_FIELDS(X, read_update(c, to), skip_total(c, to))
#define STAGE_ENTRY_FIELDS(X) ACCUMULABLE_FIELDS(X, skip_value(c), read_value(c, &to->value))
JSON_OBJECT(read_task_entry, struct raw_entry, TASK_ENTRY_FIELDS)
JSON_OBJECT(read_stage_entry, struct raw_entry, STAGE_ENTRY_FIELDS)

static struct accumulable_label **label_slot(struct event_reader *reader, int64_t id)
{
    return &reader->labels[(uint64_t)id % LABEL_SLOTS];
}

static struct accumulable_label *new_label(struct event_reader *reader, const struct raw_entry *raw)
{
    struct accumulable_label *label = arena_alloc(reader->room, sizeof *label);

    *label = (struct accumulable_label){.id = raw->id, .name = kept(reader, raw->name)};
    return label;
}

/* A comparison may run past the line's end, so it is no longer than the padding. */
static void note_spelling(struct event_reader *reader, struct accumulable_label *label,
                          const struct raw_entry *raw, struct str whole)
{
    if (!raw->update_end || !raw->total_start || raw->total_start < raw->update_end ||
        !str_equal(str_between(raw->update_end, raw->total_start), STR(VALUE_KEY)))
        return;

    struct str opening = str_between(whole.at, raw->update_start);
    struct str closing = str_between(raw->total_end, whole.at + whole.len);

    if (MAX(opening.len, closing.len) > LINE_PADDING)
        return;
    label->opening = kept(reader, opening);
    label->closing = kept(reader, closing);
    *label_slot(reader, label->id) = label;
}

__attribute__((noinline)) static bool add_new_task_entry(struct cursor *c,
                                                         struct event_reader *reader)
{
    struct raw_entry raw = {.id = NO_VALUE, .value = NO_DECIMAL};
    const char *start = c->at;

    if (!read_task_entry(c, &raw) || raw.id == NO_VALUE)
        return false;

    struct accumulable_label *label = new_label(reader, &raw);

    note_spelling(reader, label, &raw, str_between(start, c->at));
    VEC_PUSH(reader->accumulables, (struct accumulable){label, raw.value});
    return true;
}

HOT bool take_repeated(struct cursor *c, struct str text)
{
    if (memcmp(c->at, text.at, text.len) != 0)
        return false;
    c->at += text.len;
    return true;
}

/* The tasks of a stage list the same accumulators, and an entry differs from the last one with its
 * id only in the two figures. Comparing the rest is much faster than reading it. */
HOT bool add_task_entry(struct cursor *c, struct event_reader *reader)
{
    const char *start = c->at;
    struct accumulable entry = {0};
    int64_t id;

    if (LIKELY(cursor_take(c, "{\"ID\":"))) {
        scan_digits(c->at, &id);
        entry.label = *label_slot(reader, id);
        c->at = start;
    }
    if (LIKELY(entry.label && take_repeated(c, entry.label->opening) &&
               read_value(c, &entry.value) && cursor_take(c, VALUE_KEY) && skip_value(c) &&
               take_repeated(c, entry.label->closing))) {
        VEC_PUSH(reader->accumulables, entry);
        return true;
    }
    c->at = start;
    return add_new_task_entry(c, reader);
}

static bool add_stage_entry(struct cursor *c, struct event_reader *reader)
{
    struct raw_entry raw = {.id = NO_VALUE, .value = NO_DECIMAL};

    if (!read_stage_entry(c, &raw) || raw.id == NO_VALUE)
        return false;
    VEC_PUSH(reader->accumulables, (struct accumulable){new_label(reader, &raw), raw.value});
    return true;
}

JSON_ARRAY(add_task_entries, struct event_reader, add_task_entry(c, to))
JSON_ARRAY(add_stage_entries, struct event_reader, add_stage_entry(c, to))

static bool keep_entries(struct event_reader *reader, struct accumulables *list)
{
    list->len = reader->accumulables.len;
    list->items =
        arena_copy(reader->room, reader->accumulables.items, list->len * sizeof *list->items);
    return true;
}

bool read_task_accumulables(struct cursor *c, struct event_reader *reader,
                            struct accumulables *list)
{
    reader->accumulables.len = 0;
    return add_task_entries(c, reader) && keep_entries(reader, list);
}

bool read_stage_accumulables(struct cursor *c, struct event_reader *reader,
                             struct accumulables *list)
{
    reader->accumulables.len = 0;
    return add_stage_entries(c, reader) && keep_entries(reader, list);
}

static struct stage_accumulator *find_or_add(struct decoder *decoder, struct stage *stage,
                                             const struct accumulable_label *label)
{
    struct stage_accumulator *entry = stage_accumulator_find(decoder->app, stage, label->id);

    return entry ? entry
                 : stage_accumulator_add(decoder->app, stage, label->id,
                                         decoded(decoder, label->name));
}

void add_task_updates(struct decoder *decoder, struct stage_attempt *attempt,
                      struct accumulables list)
{
    struct app *app = decoder->app;
    struct stage *stage = attempt->stage;

    VEC_EACH (item, list) {
        struct accumulable_label *label = item->label;

        if (UNLIKELY(item->value.digits == NO_VALUE))
            continue;
        if (UNLIKELY(label->stage != stage)) {
            label->stage = stage;
            label->in_stage = find_or_add(decoder, stage, label);
        }

        struct stage_accumulator *entry = label->in_stage;

        series_add(&entry->updates, &app->arena,
                   accumulator_scale(app, entry->accumulator, item->value));
        if (UNLIKELY(entry->accumulator->is_semaphore_wait) && !item->value.places)
            attempt->semaphore_wait_ms =
                checked_add(attempt->semaphore_wait_ms, item->value.digits);
    }
}

void add_closing_values(struct decoder *decoder, struct stage *stage, struct accumulables list)
{
    VEC_EACH (item, list) {
        struct stage_accumulator *entry = find_or_add(decoder, stage, item->label);

        if (item->value.digits != NO_VALUE) {
            int64_t value = accumulator_scale(decoder->app, entry->accumulator, item->value);

            entry->closing_value = MAX(entry->closing_value, value);
        }
    }
}
