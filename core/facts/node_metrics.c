#include "core/facts/node_metrics.h"

bool node_is_cached(const struct plan *plan, const struct plan_node *node)
{
    while (node->parent != NO_NODE) {
        node = &plan->nodes[node->parent];
        if (text_contains(node->name, "InMemoryTableScan") ||
            text_starts_with(node->name, "Scan In-memory"))
            return true;
    }
    return false;
}

/* A plan can also run in the jobs of a nested execution, as a stream's does under foreachBatch, or
 * in later jobs outside of any, as after Dataset.rdd. */
static bool stage_serves(const struct query *query, const struct plan_node *node,
                         const struct stage *stage)
{
    int64_t sql_id = stage->job ? stage->job->sql_id : NO_VALUE;
    int64_t start_ms = value_or(stage->attempts->submitted_ms, stage->attempts->first_launch_ms);

    if (sql_id == query->id)
        return true;
    if (start_ms != NO_VALUE && start_ms < query->start_ms)
        return false;
    if (sql_id == NO_VALUE)
        return !query->jobs.len || start_ms < value_or(query->end_ms, INT64_MAX);
    return start_ms < value_or(query->end_ms, INT64_MAX) && !node_is_cached(&query->plan, node);
}

bool ran_for_query(const struct app *app, const struct query *query, const struct plan_node *node,
                   int64_t stage_id)
{
    const struct stage *stage = app_find_stage(app, stage_id);

    return stage && stage_serves(query, node, stage);
}

/* Whether the stage that runs the node ends in a shuffle by ranges. */
static bool feeds_range_shuffle(const struct plan *plan, const struct plan_node *node)
{
    while (node->parent != NO_NODE) {
        node = &plan->nodes[node->parent];
        if (text_contains_any(node->name, NAMES("Exchange", "Subquery", "InMemoryTableScan")))
            return text_contains(node->description, "rangepartitioning");
    }
    return false;
}

static int64_t whole_number(int64_t total, int places)
{
    return places ? number_round(decimal_to_double((struct decimal){total, places})) : total;
}

int64_t query_share_of(const struct app *app, const struct query *query,
                       const struct plan_node *node, const struct plan_metric *metric,
                       enum passes passes)
{
    const struct accumulator *accumulator = accumulator_find(app, metric->accumulator_id);
    const struct stage_accumulator *only = accumulator ? accumulator->stages : NULL;
    struct stats stats;
    int places;

    if (!only || (!only->next_stage && stage_serves(query, node, only->stage)))
        return plan_metric_stats(app, query, metric, &stats, &places)
                   ? whole_number(stats.total, places)
                   : NO_VALUE;

    int64_t total = NO_VALUE, of_map_stages = NO_VALUE;

    for (uint32_t i = 0; i < node->nstages; i++) {
        const struct stage *stage = app_find_stage(app, node->stage_ids[i]);
        const struct stage_accumulator *part =
            stage_accumulator_find(app, stage, metric->accumulator_id);

        if (!part || !stage_serves(query, node, stage))
            continue;
        total = accumulator->combines_by_max ? MAX(total, part->stats.total)
                                             : checked_add(value_or(total, 0), part->stats.total);
        if (text_equal(stage->attempts->task_type, "ShuffleMapTask"))
            of_map_stages = checked_add(value_or(of_map_stages, 0), part->stats.total);
    }
    /* The sample is collected, so its stage is not a map stage. */
    if (passes == WITHOUT_SAMPLING && of_map_stages != NO_VALUE && of_map_stages < total &&
        feeds_range_shuffle(&query->plan, node))
        total = of_map_stages;
    return total == NO_VALUE ? NO_VALUE : whole_number(total, accumulator->places);
}

int64_t node_metric(const struct app *app, const struct query *query, const struct plan_node *node,
                    const char *const *names)
{
    for (; *names; names++) {
        for (uint32_t i = 0; i < node->nmetrics; i++) {
            const struct plan_metric *it = &node->metrics[i];

            if (!text_equal(it->name, *names))
                continue;

            bool counts_rows = text_contains(it->name, "rows");
            int64_t total =
                query_share_of(app, query, node, it, counts_rows ? WITHOUT_SAMPLING : EVERY_PASS);

            if (total >= 0)
                return text_equal(it->type, "nsTiming") ? total / NS_PER_MS : total;
        }
    }
    return NO_VALUE;
}
