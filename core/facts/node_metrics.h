/* Single figures of a plan's nodes, by the names that Spark and its plugins give them. */
#ifndef CORE_FACTS_NODE_METRICS_H
#define CORE_FACTS_NODE_METRICS_H

#include "core/model/app.h"

/* A NULL-terminated list of texts, in place. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The total of the first of `names` that the node reported, in ms if it is a time. NO_VALUE if it
 * reported none of them. */
int64_t node_metric(const struct app *app, const struct query *query, const struct plan_node *node,
                    const char *const *names);

/* Whether the node is part of the plan that fills a cache. */
bool node_is_cached(const struct plan *plan, const struct plan_node *node);

#endif
