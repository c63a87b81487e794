#include "core/advice/tuner/sheet.h"

#include <stdio.h>
#include <strings.h>

#include "core/base/redact.h"

struct human count_text(int64_t count)
{
    struct human out;

    snprintf(out.text, sizeof out.text, "%lld", (long long)count);
    return out;
}

struct human size_text(int64_t bytes)
{
    const char *unit = "bkmgtp";
    struct human out;

    for (; bytes && bytes % KIB == 0 && unit[1]; unit++)
        bytes /= KIB;
    snprintf(out.text, sizeof out.text, "%lld%c", (long long)bytes, *unit);
    return out;
}

static const char *keep_formatted(struct sheet *sheet, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

static const char *keep_formatted(struct sheet *sheet, const char *format, va_list arguments)
{
    struct buf text = {0};

    buf_vprintf(&text, format, arguments);

    const char *kept = intern(&sheet->texts, buf_str(&text));

    buf_release(&text);
    return kept;
}

static struct proposal *record(struct sheet *sheet, const char *name, const char *value,
                               const char *reason)
{
    struct proposal *proposal = text_map_get(&sheet->proposals_by_name, str_of(name));

    if (!proposal) {
        proposal = ARENA_NEW(&sheet->texts.arena, struct proposal, 1);
        proposal->name = intern(&sheet->texts, str_of(name));
        VEC_PUSH(sheet->proposals, proposal);
        text_map_put(&sheet->proposals_by_name, str_of(proposal->name), proposal);
    }
    proposal->value = intern(&sheet->texts, str_of(value));
    proposal->reason = reason;
    if (value)
        properties_set(&sheet->current, &sheet->texts, str_of(name), str_of(value));
    return proposal;
}

static void grant(struct sheet *sheet, const struct user_wish *wish)
{
    const char *value = text_or(wish->value, properties_get(&sheet->logged, wish->name));
    int64_t number = setting_number(wish->name, value);
    const char *reason = wish->value ? "The target cluster's file enforces it"
                                     : "The target cluster's file preserves it";

    if (wish->wish == WISH_EXCLUDE)
        sheet_note(sheet, "The target cluster's file excludes %s from tuning", wish->name);
    else if (!value)
        sheet_note(sheet, "%s is to be preserved, but the application does not set it", wish->name);
    else if (text_contains(value, REDACTED_TEXT))
        record(sheet, wish->name, NULL, "Its value is a secret, so copy it yourself")->fixed = true;
    else if (number != NO_VALUE && setting_type_of(wish->name)->unit_bytes)
        record(sheet, wish->name, size_text(number).text, reason)->fixed = true;
    else
        record(sheet, wish->name, value, reason)->fixed = true;
}

static void copy_settings(struct sheet *sheet, const struct properties *from)
{
    VEC_EACH (each, from->all) {
        struct str name = str_of((*each)->name), value = str_of((*each)->value);

        properties_set(&sheet->logged, &sheet->texts, name, value);
        properties_set(&sheet->current, &sheet->texts, name, value);
    }
}

void sheet_init(struct sheet *sheet, const struct target *target, const struct app *app)
{
    *sheet = (struct sheet){.target = target, .constants = &target->constants};
    copy_settings(sheet, &target->cluster_settings);
    if (app) {
        copy_settings(sheet, &app->spark_properties);
        sheet->manager = cluster_manager_of(app);
    }
    VEC_EACH (wish, target->wishes)
        grant(sheet, *wish);
}

void sheet_release(struct sheet *sheet)
{
    properties_release(&sheet->logged);
    properties_release(&sheet->current);
    VEC_RELEASE(sheet->proposals);
    text_map_release(&sheet->proposals_by_name);
    VEC_RELEASE(sheet->notes);
    text_map_release(&sheet->notes_seen);
    intern_release(&sheet->texts);
}

const char *sheet_text(const struct sheet *sheet, const char *name)
{
    return properties_get(&sheet->current, name);
}

int64_t sheet_number(const struct sheet *sheet, const char *name)
{
    return value_or(setting_number(name, sheet_text(sheet, name)), setting_default(name));
}

int64_t sheet_number_before(const struct sheet *sheet, const char *name)
{
    return value_or(sheet_logged_number(sheet, name), setting_default(name));
}

int64_t sheet_logged_number(const struct sheet *sheet, const char *name)
{
    return setting_number(name, properties_get(&sheet->logged, name));
}

const char *sheet_fixed(const struct sheet *sheet, const char *name)
{
    const struct proposal *proposal = text_map_get(&sheet->proposals_by_name, str_of(name));

    return proposal && proposal->fixed ? text_or(proposal->value, REDACTED_TEXT) : NULL;
}

int64_t sheet_fixed_number(const struct sheet *sheet, const char *name)
{
    return setting_number(name, sheet_fixed(sheet, name));
}

bool sheet_proposes(const struct sheet *sheet, const char *name)
{
    return text_map_get(&sheet->proposals_by_name, str_of(name)) != NULL;
}

bool sheet_excludes(const struct sheet *sheet, const char *name)
{
    static const char *const executor_shape[] = {EXECUTOR_CORES, EXECUTOR_INSTANCES,
                                                 EXECUTOR_OVERHEAD, NULL};
    const struct user_wish *wish = text_map_get(&sheet->target->wishes_by_name, str_of(name));

    return (wish && wish->wish == WISH_EXCLUDE) ||
           (sheet->target->provider->sizes_executors && text_among(name, executor_shape));
}

void sheet_set(struct sheet *sheet, const char *name, const char *value, const char *format, ...)
{
    va_list arguments;

    if (sheet_fixed(sheet, name) || sheet_excludes(sheet, name))
        return;
    va_start(arguments, format);

    const char *reason = keep_formatted(sheet, format, arguments);

    va_end(arguments);
    sheet->changes += sheet_is_change(sheet, record(sheet, name, value, reason));
}

void sheet_append(struct sheet *sheet, const char *name, char separator, const char *item,
                  const char *reason)
{
    const char *list = text_or(sheet_text(sheet, name), "");

    if (text_contains(list, REDACTED_TEXT)) {
        sheet_leave_open(sheet, name, "%s. The value is redacted, so add %s yourself", reason,
                         item);
    } else if (!*list) {
        sheet_set(sheet, name, item, "%s", reason);
    } else if (!text_contains(list, item)) {
        char *longer = xasprintf("%s%c%s", list, separator, item);

        sheet_set(sheet, name, longer, "%s", reason);
        free(longer);
    }
}

void sheet_needs_cluster(struct sheet *sheet, const char *name)
{
    struct proposal *proposal = text_map_get(&sheet->proposals_by_name, str_of(name));

    if (proposal && !proposal->fixed)
        proposal->needs_cluster = true;
}

void sheet_note(struct sheet *sheet, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    const char *note = keep_formatted(sheet, format, arguments);

    va_end(arguments);
    if (text_map_get(&sheet->notes_seen, str_of(note)))
        return;
    text_map_put(&sheet->notes_seen, str_of(note), sheet);
    VEC_PUSH(sheet->notes, note);
}

bool sheet_is_change(const struct sheet *sheet, const struct proposal *proposal)
{
    const char *name = proposal->name;
    const char *before =
        text_or(properties_get(&sheet->logged, name), setting_type_of(name)->spark_default);
    int64_t number = setting_number(name, before);

    if (!before || !proposal->value)
        return true;
    if (number != NO_VALUE)
        return number != setting_number(name, proposal->value);
    return strcasecmp(before, proposal->value) != 0;
}
