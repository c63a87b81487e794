/* How plan nodes are grouped: into stages, and into codegen clusters. */
#include "core/views/longest_first.h"
#include "core/views/stage_nodes.h"
#include "core/views/stage_totals.h"
#include "core/views/views.h"

/* clang-format off */
#define SQL_STAGE_COLUMNS(X) \
    X(INT, sql_id, "sqlID", "id", "SQL execution") \
    X(INT, job_id, "jobID", "id", "One of its jobs") \
    X(INT, stage_id, "stageId", "id", "A stage that the job lists") \
    X(INT, attempt, "stageAttemptId", "id", "Stage attempt, from 0") \
    X(INT, duration_ms, "Stage Duration", "ms", "From submission to completion") \
    X(TEXT, nodes, "SQL Nodes(IDs)", "list", "Plan nodes that have metrics in the stage")

#define CODEGEN_COLUMNS(X) \
    X(INT, sql_id, "sqlID", "id", "SQL execution") \
    X(INT, cluster_id, "nodeID", "id", "Whole-stage codegen cluster") \
    X(TEXT, cluster_name, "SQL Node", "text", "Its name") \
    X(TEXT, member_name, "Child Node", "text", "An operator that is compiled into it") \
    X(INT, member_id, "Child NodeID", "id", "That operator's node")
/* clang-format on */

TABLE_ROW(sql_stage_row, SQL_STAGE_COLUMNS);
TABLE_ROW(codegen_row, CODEGEN_COLUMNS);

static void rank_attempts(const struct app *app, const struct job *job, ranked_list *attempts)
{
    for (size_t i = 0; i < job->nstages; i++) {
        const struct stage *stage = app_find_stage(app, job->stage_ids[i]);

        for (const struct stage_attempt *attempt = stage ? stage->attempts : NULL; attempt;
             attempt = attempt->next)
            VEC_PUSH(*attempts, (struct ranked){.duration_ms = attempt_duration_ms(attempt),
                                                .item = attempt,
                                                .owner = job});
    }
}

static void sql_stages_rows(const struct profile *profile, SINK(sql_stage_row) out)
{
    struct stage_nodes nodes;
    ranked_list attempts = {0};

    VEC_EACH (query, profile->app->queries)
        VEC_EACH (job, (*query)->jobs)
            rank_attempts(profile->app, *job, &attempts);
    longest_first_sort(&attempts);
    stage_nodes_init(&nodes, profile->app);
    VEC_EACH (ranked, attempts) {
        const struct stage_attempt *attempt = ranked->item;
        const struct job *job = ranked->owner;

        table_add(out, &(struct sql_stage_row){
                           .sql_id = job->sql_id,
                           .job_id = job->id,
                           .stage_id = attempt->stage->id,
                           .attempt = attempt->number,
                           .duration_ms = ranked->duration_ms,
                           .nodes = stage_nodes_text(&nodes, job->sql_id, attempt->stage->id),
                       });
    }
    stage_nodes_release(&nodes);
    VEC_RELEASE(attempts);
}

VIEW_DEFINE(sql_stages, sql_stage_row, SQL_STAGE_COLUMNS, .name = "sql_to_stage_information",
            .title = "SQL to Stage Information",
            .about = "A stage attempt of a SQL execution's job.");

static void codegen_rows(const struct profile *profile, SINK(codegen_row) out)
{
    VEC_EACH (query, profile->app->queries) {
        const struct plan *plan = &(*query)->plan;

        for (size_t at = 0; at < plan->nnodes; at++) {
            const struct plan_node *member = &plan->nodes[plan->listing[at]];

            if (member->cluster != NO_NODE)
                table_add(out, &(struct codegen_row){
                                   .sql_id = (*query)->id,
                                   .cluster_id = member->cluster,
                                   .cluster_name = plan->nodes[member->cluster].name,
                                   .member_name = member->name,
                                   .member_id = plan->listing[at],
                               });
        }
    }
}

VIEW_DEFINE(codegen, codegen_row, CODEGEN_COLUMNS, .name = "wholestagecodegen_mapping",
            .title = "WholeStageCodeGen Mapping",
            .about = "An operator inside a whole-stage codegen cluster.");
