#include "core/views/driver_log.h"

#include "core/facts/plan_words.h"
#include "core/input/lines.h"

TABLE_DEFINE(unsupported_operators_table, unsupported_operator, UNSUPPORTED_OPERATOR_COLUMNS,
             .name = "unsupported_operators_in_driver_log",
             .title = "Unsupported operators in driver log",
             .about = "An operator that the RAPIDS plugin left on the CPU, and one reason for it.");

/* "!Exec <SortExec> cannot run on GPU because REASON". An operator that stays only because one of
 * its expressions does is passed over: the expression has a line of its own. */
static bool parse_line(struct str line, struct str *name, struct str *reason)
{
    *reason = words_after(words_after(line, "cannot run on GPU"), "because");
    if (!reason->at || words_after(*reason, "not all expressions can be replaced").at)
        return false;

    struct str tagged = words_after(str_between(line.at, reason->at), "<");

    *name = words_until(tagged, ">");
    *reason = str_trim(words_until(*reason, "because")); /* a second one only elaborates */
    return name->len < tagged.len;
}

struct tally {
    struct text_map rows_by_key;
    VEC(struct unsupported_operator *) rows;
    struct buf key;
};

static void count(struct tally *tally, struct intern_pool *texts, struct str name,
                  struct str reason)
{
    struct unsupported_operator found = {intern(texts, name), 0, intern(texts, reason)};

    buf_reset(&tally->key);
    buf_printf(&tally->key, "%s>%s", found.name, found.reason);

    struct str key = str_of(intern(texts, buf_str(&tally->key)));
    struct unsupported_operator *row = text_map_get(&tally->rows_by_key, key);

    if (!row) {
        row = arena_copy(&texts->arena, &found, sizeof found);
        text_map_put(&tally->rows_by_key, key, row);
        VEC_PUSH(tally->rows, row);
    }
    row->count++;
}

static int compare_operators(const void *left, const void *right)
{
    const struct unsupported_operator *a = left, *b = right;

    if (a->count != b->count)
        return COMPARE(b->count, a->count);
    return a->name != b->name ? strcmp(a->name, b->name) : strcmp(a->reason, b->reason);
}

int driver_log_read(struct driver_log *log, const char *path, struct err *err)
{
    struct log source = {.address = xstrdup(path)};
    struct tally tally = {0};
    struct str line, name, reason;
    int status;

    VEC_PUSH(source.parts, (struct log_part){.address = xstrdup(path)});

    struct line_reader *lines = line_reader_new(&source, false);

    while ((status = line_reader_next(lines, &line, err)) > 0)
        if (parse_line(line, &name, &reason))
            count(&tally, &log->texts, name, reason);
    line_reader_free(lines);
    log_release(&source);

    VEC_EACH (row, tally.rows)
        VEC_PUSH(log->operators, **row);
    VEC_SORT(log->operators, compare_operators);
    text_map_release(&tally.rows_by_key);
    VEC_RELEASE(tally.rows);
    buf_release(&tally.key);
    return status < 0 ? err_wrap(err, "cannot read the driver log") : 0;
}

void driver_log_release(struct driver_log *log)
{
    VEC_RELEASE(log->operators);
    intern_release(&log->texts);
}
