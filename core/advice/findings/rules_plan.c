/* row_explosion and small_files: what the operators' figures show. */
#include <math.h>

#include "core/advice/findings/advise.h"

enum { FILES_COUNT, FILES_BYTES, FILES_WRITTEN };

static void name_node(struct buf *out, const struct operator_fact *node)
{
    buf_add_str(out, str_trim(str_of(text_or(node->name, "Operator"))));
    buf_printf(out, " (node %" PRId64 ")", node->node_id);
}

static void explain_explosion(const struct inquiry *inquiry, const struct suspect *suspect,
                              struct wording *out)
{
    const struct operator_fact *node = suspect->subject;

    (void)inquiry;
    name_node(&out->evidence, node);
    buf_printf(&out->evidence, " put out %s rows from %s, %.1f times as many.",
               human_count(node->rows_out).text, human_count(node->rows_in).text,
               amount(node->rows_out) / amount(node->rows_in));
    if (text_contains(node->name, "Generate"))
        buf_add_text(&out->advice,
                     "Filter the rows and drop columns before exploding them, or work "
                     "on the array itself with its functions.");
    else if (text_contains(node->name, "Cartesian") || text_contains(node->name, "NestedLoop"))
        buf_add_text(&out->advice, "The join has no equality in its condition, so it tries every "
                                   "pair of rows. Give it a key, or a bucket for a range.");
    else
        buf_add_text(&out->advice, "The join key repeats on both sides. Join on the whole key, "
                                   "remove duplicates first, or do the more selective joins and "
                                   "filters before this one.");
}

static void explain_small_files(const struct inquiry *inquiry, const struct suspect *suspect,
                                struct wording *out)
{
    int64_t files = suspect->figures[FILES_COUNT], bytes = suspect->figures[FILES_BYTES];

    name_node(&out->evidence, suspect->subject);
    buf_printf(&out->evidence, " %s %s files of %s on average.",
               suspect->figures[FILES_WRITTEN] ? "wrote" : "read", human_count(files).text,
               human_bytes(bytes / files).text);
    if (!suspect->figures[FILES_WRITTEN])
        buf_add_text(&out->advice, "Compact the table into files of 128 MiB or so, or partition it "
                                   "less finely.");
    else if (release_since(inquiry, 3, 2) && is_on(inquiry, ADAPTIVE))
        buf_add_text(&out->advice,
                     "Before the write, add a REBALANCE hint on the table's partition "
                     "columns, or coalesce().");
    else
        buf_add_text(&out->advice, "Before the write, repartition() by the table's partition "
                                   "columns, or coalesce().");
}

static const struct rule explosion_rule = {"row_explosion", explain_explosion, COST_OF_WORK,
                                           .at_any_cost = false};
static const struct rule small_files_rule = {"small_files", explain_small_files, COST_OF_WORK,
                                             .at_any_cost = false};

/* Of the first of the node's metrics that has one of the NULL-terminated names. */
static int64_t metric_total(const struct inquiry *inquiry, const struct query *query,
                            const struct plan_node *node, const char *const *names)
{
    struct stats stats;
    int places;

    for (uint32_t i = 0; i < node->nmetrics; i++)
        if (text_among(node->metrics[i].name, names) &&
            plan_metric_stats(inquiry->app, query, &node->metrics[i], &stats, &places) && !places)
            return stats.total;
    return NO_VALUE;
}

/* A write reports through the driver, so it has no stage: the query as a whole bears its cost. */
static struct symptom cost_of_files(const struct query_fact *query, const struct stage_fact *stage,
                                    int64_t files)
{
    struct stage_fact whole = {
        .task_time_ms = query->task_time_ms,
        .duration_ms = query->duration_ms,
        .active_ms = NO_VALUE,
    };

    return share_of_stage(stage ? stage : &whole, amount(files) * SMALL_FILE_COST_MS);
}

static void search_files(struct inquiry *inquiry, size_t query_index,
                         const struct operator_fact *fact, bool written)
{
    static const char *const counts[2][4] = {
        {"number of files read", "number of files", "files read", NULL},
        {"number of written files", NULL},
    };
    static const char *const sizes[2][3] = {
        {"size of files read", NULL},
        {"written output", "bytes of written output", NULL},
    };
    const struct query *query = inquiry->app->queries.items[query_index];
    const struct plan_node *node = &query->plan.nodes[fact->node_id];
    int64_t files = metric_total(inquiry, query, node, counts[written]);

    if (files < SMALL_FILES_FLOOR)
        return;

    const struct stage_fact *stage = costliest_stage_of(inquiry->facts, fact);
    int64_t bytes = metric_total(inquiry, query, node, sizes[written]);

    if (bytes < 0 || bytes / files > SMALL_FILES_MEAN_BYTES)
        return;

    struct suspect *suspect =
        suspect_add(inquiry, &small_files_rule, stage,
                    cost_of_files(&inquiry->facts->queries.items[query_index], stage, files));

    suspect->sql_id = query->id;
    suspect->subject = fact;
    suspect->figures[FILES_COUNT] = files;
    suspect->figures[FILES_BYTES] = bytes;
    suspect->figures[FILES_WRITTEN] = written;
}

static void search_explosion(struct inquiry *inquiry, const struct operator_fact *node)
{
    const struct stage_fact *stage;
    struct symptom explosion = detect_row_explosion(inquiry->facts, node, &stage);

    /* A cached plan shows its rows again in each query that reads the cache. */
    if (!explosion.found || (!stage && node->stage_ids))
        return;

    struct suspect *suspect = suspect_add(inquiry, &explosion_rule, stage, explosion);

    suspect->sql_id = node->sql_id;
    suspect->subject = node;
}

void search_plans(struct inquiry *inquiry)
{
    const struct operator_fact *node = inquiry->facts->operators.items;

    for (size_t i = 0; i < inquiry->app->queries.len; i++) {
        for (size_t left = inquiry->app->queries.items[i]->plan.nnodes; left; left--, node++) {
            search_explosion(inquiry, node);
            if (text_contains(node->name, "Scan"))
                search_files(inquiry, i, node, false);
            else if (text_starts_with(node->name, "Execute") || text_contains(node->name, "Write"))
                search_files(inquiry, i, node, true);
        }
    }
}
