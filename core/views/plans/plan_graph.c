/* sql_plan_graph: each query's last plan, node by node. */
#include "core/views/cells.h"
#include "core/views/plans/plan_views.h"

/* clang-format off */
#define GRAPH_COLUMNS(X) \
    X(INT, sql_id, "sqlID", "id", "SQL execution") \
    X(INT, version, "sqlPlanVersion", "version", "0 for the first plan; each re-plan adds 1") \
    X(INT, node_id, "nodeID", "id", "The number that Spark's UI gives the node") \
    X(TEXT, name, "nodeName", "text", "The operator, or the whole-stage codegen cluster") \
    X(TEXT, description, "description", "text", "The node's whole text, on one line") \
    X(TEXT, parents, "sinkNodes", "ids", "Nodes that consume its rows, separated by commas") \
    X(TEXT, stages, "stageIds", "ids", "Stages that updated its metrics, separated by commas")
/* clang-format on */

TABLE_ROW(graph_row, GRAPH_COLUMNS);

struct graph_scratch {
    VEC(struct plan_edge) edges;
    value_list parent_ids;
    struct buf description, parents, stages;
};

static int compare_edges(const void *left, const void *right)
{
    const struct plan_edge *a = left, *b = right;

    return a->child != b->child ? COMPARE(a->child, b->child) : COMPARE(a->parent, b->parent);
}

/* Lists the parents of `child`, whose edges start at `*next` if it has any, and passes them. */
static const char *take_parents(struct graph_scratch *scratch, size_t *next, int32_t child)
{
    const struct plan_edge *edges = scratch->edges.items;

    scratch->parent_ids.len = 0;
    for (; *next < scratch->edges.len && edges[*next].child == child; ++*next)
        if (!scratch->parent_ids.len || edges[*next].parent != edges[*next - 1].parent)
            VEC_PUSH(scratch->parent_ids, edges[*next].parent);
    return id_list_text(&scratch->parents, scratch->parent_ids.items, scratch->parent_ids.len);
}

static void add_query(const struct query *query, struct graph_scratch *scratch, SINK(graph_row) out)
{
    const struct plan *plan = &query->plan;
    size_t next_edge = 0;

    scratch->edges.len = 0;
    for (size_t i = 0; i < plan->nedges; i++)
        VEC_PUSH(scratch->edges, plan->edges[i]);
    VEC_SORT(scratch->edges, compare_edges);
    for (int32_t id = 0; (size_t)id < plan->nnodes; id++) {
        const struct plan_node *node = &plan->nodes[id];

        table_add(out, &(struct graph_row){
                           .sql_id = query->id,
                           .version = plan->version,
                           .node_id = id,
                           .name = node->name,
                           .description = one_line_text(&scratch->description, node->description),
                           .parents = take_parents(scratch, &next_edge, id),
                           .stages = id_list_text(&scratch->stages, node->stage_ids, node->nstages),
                       });
    }
}

static void plan_graph_rows(const struct profile *profile, SINK(graph_row) out)
{
    struct graph_scratch scratch = {0};

    VEC_EACH (query, profile->app->queries)
        add_query(*query, &scratch, out);
    VEC_RELEASE(scratch.edges);
    VEC_RELEASE(scratch.parent_ids);
    buf_release(&scratch.description);
    buf_release(&scratch.parents);
    buf_release(&scratch.stages);
}

VIEW_DEFINE(plan_graph, graph_row, GRAPH_COLUMNS, .name = "sql_plan_graph",
            .title = "SQL Plan Graph", .about = "A node of a query's last plan.");
