#include "core/facts/node_metrics.h"

int64_t node_metric(const struct app *app, const struct query *query, const struct plan_node *node,
                    const char *const *names)
{
    for (; *names; names++) {
        for (uint32_t i = 0; i < node->nmetrics; i++) {
            const struct plan_metric *metric = &node->metrics[i];
            struct stats stats;
            int places;

            if (text_equal(metric->name, *names) &&
                plan_metric_stats(app, query, metric, &stats, &places) && !places &&
                stats.total >= 0)
                return text_equal(metric->type, "nsTiming") ? stats.total / NS_PER_MS : stats.total;
        }
    }
    return NO_VALUE;
}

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
