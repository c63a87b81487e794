/* Which plan nodes each stage ran, as text: "Filter(4),WholeStageCodegen (1)(1),Scan(8)". */
#ifndef CORE_VIEWS_STAGE_NODES_H
#define CORE_VIEWS_STAGE_NODES_H

#include "core/model/app.h"

struct stage_nodes {
    struct id_map texts; /* by a hash of the query and the stage */
    struct arena arena;
};

void stage_nodes_init(struct stage_nodes *nodes, const struct app *app);
/* Empty if no node of that query has a metric in that stage. */
const char *stage_nodes_text(const struct stage_nodes *nodes, int64_t sql_id, int64_t stage_id);
void stage_nodes_release(struct stage_nodes *nodes);

#endif
