#include "core/views/plans/plan_text.h"

#include "core/views/plans/plan_views.h"

#define RULE "\n=============================\n"

bool plan_text_wanted(const void *options, struct app *app, struct query *query, struct str text)
{
    const struct profile_options *wanted = options;

    (void)app;
    return wanted->print_plans || write_operations_need_text(&query->plan) ||
           (wanted->sql_ids_aligned && aligned_sql_ids_need_text(text));
}

/* Whether any of the eight bytes is a control character, a quote or a backslash. */
static bool needs_escape(uint64_t word)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t quotes = word ^ ones * '"', backslashes = word ^ ones * '\\';

    return ((word - ones * ' ') | (quotes - ones) | (backslashes - ones)) & ~word & ones * 0x80;
}

static void add_json_byte(struct buf *out, unsigned char byte)
{
    if (byte == '"' || byte == '\\')
        buf_add(out, (char[]){'\\', (char)byte}, 2);
    else if (byte == '\n')
        buf_add_text(out, "\\n");
    else if (byte < ' ')
        buf_printf(out, "\\u%04x", byte);
    else
        buf_add_char(out, (char)byte);
}

/* The inside of a JSON string. The file can be a large part of the log's size, so it is streamed
 * instead of being built with jansson. */
static void add_json_text(struct buf *out, struct str text)
{
    const char *at = text.at, *end = at + text.len;

    while (at < end) {
        const char *start = at;

        for (uint64_t word; end - at >= 8; at += 8) {
            memcpy(&word, at, sizeof word);
            if (needs_escape(word))
                break;
        }
        while (at < end && (unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
            at++;
        buf_add_str(out, str_between(start, at));
        if (at < end)
            add_json_byte(out, (unsigned char)*at++);
    }
}

/* Recurses no deeper than PLAN_MAX_DEPTH. */
static void add_tree(struct outfile *out, const struct tree_node *node)
{
    const struct tree_node *child = node + 1;

    buf_add_text(&out->buf, "{\"nodeName\":\"");
    add_json_text(&out->buf, str_of(node->name));
    buf_add_text(&out->buf, "\",\"simpleString\":\"");
    add_json_text(&out->buf, str_of(node->description));
    buf_add_text(&out->buf, "\",\"children\":[");
    outfile_drain(out);
    for (uint32_t i = 0; i < node->nchildren; i++, child += child->size) {
        if (i)
            buf_add_char(&out->buf, ',');
        add_tree(out, child);
    }
    buf_add_text(&out->buf, "]}");
}

static void add_initial_plan(struct outfile *out, const struct query *query)
{
    buf_add_text(&out->buf, "{\"sqlID\":");
    buf_add_int(&out->buf, query->id);
    buf_add_text(&out->buf, ",\"sparkPlanInfo\":");
    add_tree(out, query->initial_plan);
    buf_add_text(&out->buf, "}\n");
}

static void add_description(struct outfile *out, const struct query *query)
{
    buf_add_text(&out->buf, RULE "Plan for SQL ID : ");
    buf_add_int(&out->buf, query->id);
    buf_add_text(&out->buf, RULE);
    buf_add_text(&out->buf, text_or(query->plan_text, ""));
    outfile_drain(out);
}

/* One entry for each query that has a plan, and no file if none has. */
static int write_plans(const struct app *app, const char *folder, const char *name,
                       void (*add)(struct outfile *, const struct query *), struct err *err)
{
    struct outfile out;
    bool any = false;

    outfile_init(&out, folder, name, OUTFILE_STAGED);
    VEC_EACH (query, app->queries) {
        if ((*query)->initial_plan) {
            add(&out, *query);
            any = true;
        }
    }
    if (any)
        return outfile_commit(&out, err);
    outfile_abandon(&out);
    return 0;
}

int plan_files_write(const struct profile *profile, const char *staged_folder, struct err *err)
{
    const struct app *app = profile->app;

    if (write_plans(app, staged_folder, "sql_plan_info_pre_aqe.json", add_initial_plan, err) < 0)
        return -1;
    if (!profile->options->print_plans)
        return 0;
    return write_plans(app, staged_folder, "planDescriptions.log", add_description, err);
}
