/* Accumulators, by stage and by plan node. */
#include "core/views/cells.h"
#include "core/views/views.h"

/* clang-format off */
/* With `const struct stats *stats` and `int places`. */
#define STATISTICS(Y, X) \
    Y(X, DECIMAL, min, "min", "the metric's", "Smallest value", ((struct decimal){stats->min, places})) \
    Y(X, DECIMAL, median, "median", "the metric's", "Median value", ((struct decimal){stats->median, places})) \
    Y(X, DECIMAL, max, "max", "the metric's", "Largest value", ((struct decimal){stats->max, places})) \
    Y(X, DECIMAL, total, "total", "the metric's", "Sum; for a high-water mark, the largest", ((struct decimal){stats->total, places}))

#define METRIC_COLUMNS(X) \
    X(INT, accumulator_id, "accumulatorId", "id", "Accumulator") \
    X(TEXT, name, "name", "text", "Name of the metric") \
    STATISTICS(COMPUTED_COLUMN, X)

#define STAGE_METRIC_COLUMNS(X) \
    X(INT, stage_id, "stageId", "id", "Stage, with all its attempts") \
    METRIC_COLUMNS(X)

#define PLAN_METRIC_COLUMNS(X) \
    X(INT, sql_id, "sqlID", "id", "SQL execution") \
    X(INT, node_id, "nodeID", "id", "Node of its final plan") \
    X(TEXT, node_name, "nodeName", "text", "Operator") \
    METRIC_COLUMNS(X) \
    X(TEXT, type, "metricType", "text", "sum, size (bytes), timing (ms), nsTiming (ns) or average (tenths)") \
    X(TEXT, stage_ids, "stageIds", "list", "Stages in which the node ran")
/* clang-format on */

TABLE_ROW(stage_metric_row, STAGE_METRIC_COLUMNS);
TABLE_ROW(plan_metric_row, PLAN_METRIC_COLUMNS);

static void stage_metrics_rows(const struct profile *profile, SINK(stage_metric_row) out)
{
    VEC_EACH (stage, profile->app->stages) {
        VEC_EACH (entry, (*stage)->accumulators) {
            const struct stats *stats = &(*entry)->stats;
            int places = (*entry)->accumulator->places;

            table_add(out, &(struct stage_metric_row){.stage_id = (*stage)->id,
                                                      .accumulator_id = (*entry)->id,
                                                      .name = (*entry)->accumulator->name,
                                                      STATISTICS(COMPUTED_CELL, )});
        }
    }
}

VIEW_DEFINE(stage_metrics, stage_metric_row, STAGE_METRIC_COLUMNS,
            .name = "stage_level_all_metrics", .title = "Stage Level All Metrics",
            .about = "An accumulator in one stage, over the tasks that reported it.");

typedef VEC(const struct plan_metric *) metric_list;

static int compare_metrics(const void *a, const void *b)
{
    const struct plan_metric *left = *(const struct plan_metric *const *)a,
                             *right = *(const struct plan_metric *const *)b;

    return left->accumulator_id != right->accumulator_id
               ? COMPARE(left->accumulator_id, right->accumulator_id)
               : COMPARE(left, right);
}

static void sort_metrics(const struct plan_node *node, metric_list *sorted)
{
    sorted->len = 0;
    for (size_t i = 0; i < node->nmetrics; i++)
        VEC_PUSH(*sorted, &node->metrics[i]);
    VEC_SORT(*sorted, compare_metrics);
}

static void plan_metrics_rows(const struct profile *profile, SINK(plan_metric_row) out)
{
    metric_list metrics = {0};
    struct buf stage_ids = {0};

    VEC_EACH (query, profile->app->queries) {
        for (size_t id = 0; id < (*query)->plan.nnodes; id++) {
            const struct plan_node *node = &(*query)->plan.nodes[id];
            struct stats figures, *stats = &figures;
            int places;

            sort_metrics(node, &metrics);
            id_list_text(&stage_ids, node->stage_ids, node->nstages);
            VEC_EACH (metric, metrics)
                if (plan_metric_stats(profile->app, *query, *metric, stats, &places))
                    table_add(out,
                              &(struct plan_metric_row){.sql_id = (*query)->id,
                                                        .node_id = (int64_t)id,
                                                        .node_name = node->name,
                                                        .accumulator_id = (*metric)->accumulator_id,
                                                        .name = (*metric)->name,
                                                        .type = (*metric)->type,
                                                        .stage_ids = buf_text(&stage_ids),
                                                        STATISTICS(COMPUTED_CELL, )});
        }
    }
    VEC_RELEASE(metrics);
    buf_release(&stage_ids);
}

VIEW_DEFINE(plan_metrics, plan_metric_row, PLAN_METRIC_COLUMNS,
            .name = "sql_plan_metrics_for_application", .title = "SQL Plan Metrics for Application",
            .about = "A metric of a plan node that tasks or the driver reported.");
