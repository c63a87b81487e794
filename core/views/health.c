/* Stages and jobs that failed, and executors that went away. */
#include "core/views/cells.h"
#include "core/views/views.h"

/* clang-format off */
#define FAILED_STAGE_COLUMNS(X) \
    X(INT, id, "stageId", "id", "Stage") \
    X(INT, attempt, "attemptId", "id", "Stage attempt, from 0") \
    X(TEXT, name, "name", "text", "Name that Spark gave it") \
    X(INT, tasks, "numTasks", "count", "Tasks that it was to run") \
    X(TEXT, reason, "failureReason", "text", "Why it failed, on one line")

#define FAILED_JOB_COLUMNS(X) \
    X(INT, id, "jobID", "id", "Job") \
    X(INT, sql_id, "sqlID", "id", "The SQL execution that started it") \
    X(TEXT, result, "jobResult", "text", "JobFailed") \
    X(TEXT, reason, "failureReason", "text", "Why it failed, on one line")

#define REMOVAL_COLUMNS(X) \
    X(TEXT, executor_id, "executorId", "id", "Executor") \
    X(INT, time_ms, "time", "epoch ms", "When it was removed")

#define REMOVED_EXECUTOR_COLUMNS(X) \
    REMOVAL_COLUMNS(X) \
    X(TEXT, reason, "reason", "text", "Why, on one line")
/* clang-format on */

TABLE_ROW(failed_stage_row, FAILED_STAGE_COLUMNS);
TABLE_ROW(failed_job_row, FAILED_JOB_COLUMNS);
TABLE_ROW(removal_row, REMOVAL_COLUMNS);
TABLE_ROW(removed_executor_row, REMOVED_EXECUTOR_COLUMNS);

/* Spark's own reader rebuilds a job's exception under this class, and scripts match on it. */
#define JOB_EXCEPTION "java.lang.Exception"

static const char *trimmed_line(struct buf *out, const char *prefix, const char *text)
{
    buf_reset(out);
    buf_add_text(out, prefix);
    text_add_escaped(out, str_trim(str_of(text)));
    return buf_text(out);
}

static void failed_stages_rows(const struct profile *profile, SINK(failed_stage_row) out)
{
    struct buf reason = {0};

    VEC_EACH (stage, profile->app->stages)
        for (const struct stage_attempt *attempt = (*stage)->attempts; attempt;
             attempt = attempt->next)
            if (attempt->failure_reason)
                table_add(out, &(struct failed_stage_row){
                                   .id = (*stage)->id,
                                   .attempt = attempt->number,
                                   .name = attempt->name,
                                   .tasks = attempt->planned_tasks,
                                   .reason = trimmed_line(&reason, "", attempt->failure_reason),
                               });
    buf_release(&reason);
}

VIEW_DEFINE(failed_stages, failed_stage_row, FAILED_STAGE_COLUMNS, .name = "failed_stages",
            .title = "Failed Stages", .about = "A stage attempt that failed.");

static void failed_jobs_rows(const struct profile *profile, SINK(failed_job_row) out)
{
    struct buf reason = {0};

    VEC_EACH (item, profile->app->jobs) {
        const struct job *job = *item;

        if (job->result && !text_equal(job->result, "JobSucceeded"))
            table_add(out,
                      &(struct failed_job_row){
                          .id = job->id,
                          .sql_id = job->sql_id,
                          .result = job->result,
                          .reason = job->failure_reason ? trimmed_line(&reason, JOB_EXCEPTION ": ",
                                                                       job->failure_reason)
                                                        : JOB_EXCEPTION,
                      });
    }
    buf_release(&reason);
}

VIEW_DEFINE(failed_jobs, failed_job_row, FAILED_JOB_COLUMNS, .name = "failed_jobs",
            .title = "Failed Jobs", .about = "A job that failed.");

/* Ids are compared as text, so 10 comes before 2. */
static int compare_executor_ids(const void *a, const void *b)
{
    return strcmp((*(const struct executor *const *)a)->id,
                  (*(const struct executor *const *)b)->id);
}

static void removed_executors_rows(const struct profile *profile, SINK(removed_executor_row) out)
{
    VEC(const struct executor *) removed = {0};
    struct buf reason = {0};

    VEC_EACH (executor, profile->app->executors)
        if ((*executor)->last_removed_ms != NO_VALUE)
            VEC_PUSH(removed, *executor);
    VEC_SORT(removed, compare_executor_ids);
    VEC_EACH (executor, removed)
        table_add(out, &(struct removed_executor_row){
                           .executor_id = (*executor)->id,
                           .time_ms = (*executor)->last_removed_ms,
                           .reason = one_line_text(&reason, (*executor)->last_removed_reason)});
    VEC_RELEASE(removed);
    buf_release(&reason);
}

VIEW_DEFINE(removed_executors, removed_executor_row, REMOVED_EXECUTOR_COLUMNS,
            .name = "removed_executors", .title = "Removed Executors",
            .about = "An executor that was lost or released.");

static int compare_removals(const void *a, const void *b)
{
    const struct removal_row *left = a, *right = b;

    return left->executor_id != right->executor_id ? strcmp(left->executor_id, right->executor_id)
                                                   : COMPARE(left->time_ms, right->time_ms);
}

static void removed_block_managers_rows(const struct profile *profile, SINK(removal_row) out)
{
    VEC(struct removal_row) rows = {0};

    VEC_EACH (removed, profile->app->removed_block_managers)
        VEC_PUSH(rows, (struct removal_row){.executor_id = removed->executor_id,
                                            .time_ms = removed->time_ms});
    VEC_SORT(rows, compare_removals);
    VEC_EACH (row, rows)
        table_add(out, row);
    VEC_RELEASE(rows);
}

VIEW_DEFINE(removed_block_managers, removal_row, REMOVAL_COLUMNS, .name = "removed_blockmanagers",
            .title = "Removed BlockManagers", .about = "A block manager that was removed.");
