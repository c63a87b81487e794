/* sql_ids_cleaned_for_alignment: the queries without Delta Lake's own bookkeeping, of which a CPU
 * run and a GPU run of one application have different numbers. */
#include "core/facts/plan_words.h"
#include "core/views/plans/plan_views.h"

#define DELTA_LOG "_delta_log"
#define DELTA_STATISTICS "stats_parsed.numRecords"
#define CHECKPOINT "checkpoint"

static const char *const state_marks[] = {"Delta Table State", "Delta Table Checkpoint",
                                          "_databricks_internal"};

static bool mentions_table_state(struct str text)
{
    for (size_t i = 0; i < ARRAY_LEN(state_marks); i++)
        if (words_after(text, state_marks[i]).at)
            return true;
    return false;
}

bool aligned_sql_ids_need_text(struct str escaped_text)
{
    return words_after(escaped_text, DELTA_LOG).at || mentions_table_state(escaped_text) ||
           words_after(escaped_text, DELTA_STATISTICS).at ||
           words_after(escaped_text, CHECKPOINT).at;
}

static bool reads_checkpoint_files(struct str text)
{
    while ((text = words_after(text, "Location:")).at) {
        if (words_after(words_after(words_until(text, "\n"), CHECKPOINT), "parquet").at)
            return true;
        text = words_after(text, "\n");
    }
    return false;
}

static bool is_delta_bookkeeping(const struct query *query)
{
    const struct plan *plan = &query->plan;
    struct str text = str_of(query->plan_text);
    bool has_cluster = false, has_local_rows = false, has_scan = false;

    if (plan->nnodes == 1 && (text_equal(plan->nodes[0].name, "LocalTableScan") ||
                              text_contains(plan->nodes[0].name, "MergeIntoCommandEdge")))
        return true;
    for (size_t id = 0; text.at && id < plan->nnodes; id++) {
        const char *name = plan->nodes[id].name;

        has_cluster |= plan->nodes[id].is_cluster;
        has_local_rows |= text_equal(name, "LocalTableScan");
        has_scan |=
            text_starts_with(name, "Scan") && !text_starts_with(name, "Scan OneRowRelation");
    }
    return (has_cluster && words_after(text, DELTA_LOG).at) ||
           (has_local_rows && words_after(text, DELTA_STATISTICS).at) ||
           (has_scan && (words_after(text, "/" DELTA_LOG).at || mentions_table_state(text) ||
                         reads_checkpoint_files(text)));
}

#define ALIGNED_COLUMNS(X) X(INT, sql_id, "sqlID", "id", "SQL execution")

TABLE_ROW(aligned_row, ALIGNED_COLUMNS);

static void aligned_sql_ids_rows(const struct profile *profile, SINK(aligned_row) out)
{
    VEC_EACH (query, profile->app->queries)
        if ((*query)->initial_plan && !is_delta_bookkeeping(*query))
            table_add(out, &(struct aligned_row){(*query)->id});
}

VIEW_DEFINE(aligned_sql_ids, aligned_row, ALIGNED_COLUMNS, .name = "sql_ids_cleaned_for_alignment",
            .title = "SQL Ids Cleaned For Alignment",
            .about = "A SQL execution that is neither Delta Lake's bookkeeping nor local rows.");
