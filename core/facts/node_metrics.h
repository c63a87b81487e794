/* The figures of a plan's nodes, as far as they are the query's own.
 *
 * A cached plan is shown, with the same accumulators, in every query that reads the cache, and the
 * actions on one DataFrame share all of theirs. A sort also runs its input once more, for a sample
 * of the keys. Spark's totals, which upstream's tables keep, count all of that. */
#ifndef CORE_FACTS_NODE_METRICS_H
#define CORE_FACTS_NODE_METRICS_H

#include "core/model/app.h"

/* A NULL-terminated list of texts, in place. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether one of the node's stages ran it for this query. */
bool ran_for_query(const struct app *app, const struct query *query, const struct plan_node *node,
                   int64_t stage_id);

enum passes { EVERY_PASS, WITHOUT_SAMPLING };

/* The metric's total in the query, rounded. NO_VALUE if nothing was reported for it there. */
int64_t query_share_of(const struct app *app, const struct query *query,
                       const struct plan_node *node, const struct plan_metric *metric,
                       enum passes passes);

/* The total of the first of `names` that the node reported, in ms if it is a time. NO_VALUE if it
 * reported none of them. */
int64_t node_metric(const struct app *app, const struct query *query, const struct plan_node *node,
                    const char *const *names);

/* Whether the node is part of the plan that fills a cache. */
bool node_is_cached(const struct plan *plan, const struct plan_node *node);

#endif
