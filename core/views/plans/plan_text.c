#include "core/views/plans/plan_text.h"

#include "core/base/utf8.h"
#include "core/table/row_json.h"
#include "core/views/plans/plan_views.h"

#define RULE "\n=============================\n"

bool plan_text_wanted(const void *options, struct app *app, struct query *query, struct str text)
{
    const struct profile_options *wanted = options;

    (void)app;
    return wanted->print_plans || write_operations_need_text(&query->plan) ||
           (wanted->sql_ids_aligned && aligned_sql_ids_need_text(text));
}

/* Recurses no deeper than PLAN_MAX_DEPTH. */
static void add_tree(struct outfile *out, const struct tree_node *node)
{
    const struct tree_node *child = node + 1;

    buf_add_text(&out->buf, "{\"nodeName\":");
    json_add_text(&out->buf, node->name);
    buf_add_text(&out->buf, ",\"simpleString\":");
    json_add_text(&out->buf, node->description);
    buf_add_text(&out->buf, ",\"children\":[");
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
    utf8_add_printable(&out->buf, str_of(query->plan_text), "\n\t");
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
