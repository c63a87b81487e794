/* SQL plans: the tree that the log holds, and the graph that Spark's UI draws from it. */
#ifndef CORE_MODEL_PLAN_H
#define CORE_MODEL_PLAN_H

#include "core/base/alloc.h"
#include "core/model/series.h"

struct app;
struct query;

#define NO_NODE (-1)
/* Deeper plans are refused, which bounds the recursion of everything that walks one. */
#define PLAN_MAX_DEPTH 5000
/* A metric that was updated in more stages than this, and than its query has, places its node in
 * that query's stages alone. */
#define PLAN_MAX_SHARED_STAGES 100

struct plan_metric {
    int64_t accumulator_id;
    const char *name; /* in today's spelling */
    const char *type; /* sum, size, timing, nsTiming, average, ... */
};

struct plan_property {
    const char *name, *value;
};

/* A tree is an array of these in preorder: a node's first child follows it, and each further child
 * follows the one before by that child's `size`. Names and texts are the log's own. */
struct tree_node {
    const char *name;
    const char *description;
    uint32_t size; /* of its subtree, itself included */
    uint32_t nchildren;
};

/* A node of the graph. Its id is its index, which is the number that Spark's UI shows. */
struct plan_node {
    const char *name, *description; /* with Photon's operators under Spark's names */
    const char *logged_name;        /* as the log has it */
    const struct plan_metric *metrics;
    const int64_t *stage_ids; /* after app_finish: where its metrics were updated, ascending */
    uint32_t nmetrics, nstages;
    int32_t parent;  /* the node that first consumes its rows; NO_NODE for a root or a cluster */
    int32_t cluster; /* the whole-stage codegen cluster that it is in, or NO_NODE */
    bool is_cluster;
};

/* Rows flow from a child to its parent. A reused exchange or subquery has several parents. */
struct plan_edge {
    int32_t child, parent;
};

/* One version of a query's plan. Version 0 is the first; each adaptive update adds one. */
struct plan {
    int64_t version;
    struct plan_node *nodes;
    const struct plan_edge *edges;
    /* Node ids in the order of Spark's listings: a cluster comes after its members. */
    const int32_t *listing;
    size_t nnodes, nedges;
};

/* A tree node that may read data: it has a ReadSchema, or "scan" in its name. These are all that
 * is kept of a plan that was replaced. Within a version they are in the tree's order. */
struct plan_scan {
    int64_t version;
    const char *name, *description; /* as in plan_node */
    const struct plan_property *metadata;
    uint32_t nmetadata;
    int32_t node_id; /* NO_NODE for a copy inside a reused exchange or subquery */
};

/* A node as decoded, in the same order and with the same `size` as a tree_node. */
struct parsed_node {
    struct tree_node tree;
    size_t first_metric, nmetrics;    /* in parsed_plan.metrics */
    size_t first_property, nmetadata; /* in parsed_plan.metadata */
};

struct parsed_plan {
    VEC(struct parsed_node) nodes;
    VEC(struct plan_metric) metrics;
    VEC(struct plan_property) metadata;
};

/* Makes `parsed`, which has at least a root, the query's next plan version. */
void query_add_plan(struct app *app, struct query *query, const struct parsed_plan *parsed);
/* Gives each node its stages. Part of app_finish. */
void plan_map_stages(struct app *app, struct query *query);

/* A SQL metric over all its stages: each figure is the larger of the tasks' and the driver's.
 * False if nobody reported it. `*places` is the scale of the figures. */
bool plan_metric_stats(const struct app *app, const struct query *query,
                       const struct plan_metric *metric, struct stats *stats, int *places);

#endif
