/* Task metrics summed per job, stage and query. */
#include "core/views/longest_first.h"
#include "core/views/stage_totals.h"
#include "core/views/views.h"

/* clang-format off */
/* Each figure with its column, and its value in `const struct task_totals *t`. */
#define TOTALS(Y, X) \
    Y(X, INT, disk_spill, "diskBytesSpilled_sum", "bytes", "Spill, at its size on disk", t->sum[TASK_DISK_SPILL_BYTES]) \
    Y(X, INT, time_sum, "duration_sum", "ms", "Sum of the tasks' durations", t->sum[TASK_DURATION_MS]) \
    Y(X, INT, time_max, "duration_max", "ms", "Longest task", t->max_duration_ms) \
    Y(X, INT, time_min, "duration_min", "ms", "Shortest task", t->min_duration_ms) \
    Y(X, DECIMAL, time_mean, "duration_avg", "ms", "Mean task", decimal_ratio(t->sum[TASK_DURATION_MS], MAX(t->count, 1), 1)) \
    Y(X, INT, cpu, "executorCPUTime_sum", "ms", "CPU time of the tasks", t->sum[TASK_CPU_TIME_NS] / NS_PER_MS) \
    Y(X, INT, deserialize_cpu, "executorDeserializeCPUTime_sum", "ms", "CPU time to deserialize the tasks", t->sum[TASK_DESERIALIZE_CPU_TIME_NS] / NS_PER_MS) \
    Y(X, INT, deserialize, "executorDeserializeTime_sum", "ms", "Time to deserialize the tasks", t->sum[TASK_DESERIALIZE_TIME_MS]) \
    Y(X, INT, run, "executorRunTime_sum", "ms", "Time running the tasks' code", t->sum[TASK_RUN_TIME_MS]) \
    Y(X, INT, input_bytes, "input_bytesRead_sum", "bytes", "Read from data sources", t->sum[TASK_INPUT_BYTES]) \
    Y(X, INT, input_max, "input_bytesRead_max", "bytes", "The most that one task read", t->max_input_bytes) \
    Y(X, INT, input_rows, "input_recordsRead_sum", "count", "Rows read from data sources", t->sum[TASK_INPUT_RECORDS]) \
    Y(X, INT, gc, "jvmGCTime_sum", "ms", "Garbage collection while the tasks ran", t->sum[TASK_GC_TIME_MS]) \
    Y(X, INT, memory_spill, "memoryBytesSpilled_sum", "bytes", "Spill, at its size in memory", t->sum[TASK_MEMORY_SPILL_BYTES]) \
    Y(X, INT, output_bytes, "output_bytesWritten_sum", "bytes", "Written to data sinks", t->sum[TASK_OUTPUT_BYTES]) \
    Y(X, INT, output_rows, "output_recordsWritten_sum", "count", "Rows written to data sinks", t->sum[TASK_OUTPUT_RECORDS]) \
    Y(X, INT, peak_memory, "peakExecutionMemory_max", "bytes", "The most execution memory that one task held", t->max_peak_memory_bytes) \
    Y(X, INT, serialize, "resultSerializationTime_sum", "ms", "Time to serialize results", t->sum[TASK_RESULT_SERIALIZATION_MS]) \
    Y(X, INT, result_max, "resultSize_max", "bytes", "Largest result sent to the driver", t->max_result_bytes) \
    Y(X, INT, fetch_wait, "sr_fetchWaitTime_sum", "ms", "Waiting for shuffle blocks", t->sum[TASK_FETCH_WAIT_MS]) \
    Y(X, INT, local_blocks, "sr_localBlocksFetched_sum", "count", "Shuffle blocks read locally", t->sum[TASK_LOCAL_BLOCKS]) \
    Y(X, INT, local_bytes, "sr_localBytesRead_sum", "bytes", "Shuffle data read locally", t->sum[TASK_LOCAL_BYTES]) \
    Y(X, INT, remote_blocks, "sr_remoteBlocksFetched_sum", "count", "Shuffle blocks from other executors", t->sum[TASK_REMOTE_BLOCKS]) \
    Y(X, INT, remote_bytes, "sr_remoteBytesRead_sum", "bytes", "Shuffle data from other executors", t->sum[TASK_REMOTE_BYTES]) \
    Y(X, INT, remote_to_disk, "sr_remoteBytesReadToDisk_sum", "bytes", "The part of that fetched to disk", t->sum[TASK_REMOTE_BYTES_TO_DISK]) \
    Y(X, INT, shuffle_read, "sr_totalBytesRead_sum", "bytes", "Shuffle data read", t->sum[TASK_SHUFFLE_READ_BYTES]) \
    Y(X, INT, shuffle_write, "sw_bytesWritten_sum", "bytes", "Shuffle data written", t->sum[TASK_SHUFFLE_WRITE_BYTES]) \
    Y(X, INT, shuffle_rows, "sw_recordsWritten_sum", "count", "Shuffle records written", t->sum[TASK_SHUFFLE_WRITE_RECORDS]) \
    Y(X, INT, shuffle_write_time, "sw_writeTime_sum", "ms", "Time writing shuffle data", t->sum[TASK_SHUFFLE_WRITE_TIME_NS] / NS_PER_MS)

#define TASKS_AND_DURATION(X) \
    X(INT, tasks, "numTasks", "count", "Tasks that ended, failed and killed ones included") \
    X(INT, duration_ms, "Duration", "ms", "Elapsed time; null or empty if it did not end")

#define JOB_TOTAL_COLUMNS(X) \
    X(INT, id, "jobId", "id", "Job") \
    TASKS_AND_DURATION(X) \
    TOTALS(COMPUTED_COLUMN, X)

#define STAGE_TOTAL_COLUMNS(X) \
    X(INT, id, "stageId", "id", "Stage, with all its attempts") \
    TASKS_AND_DURATION(X) \
    TOTALS(COMPUTED_COLUMN, X)

#define QUERY_KEY_COLUMNS(X) \
    X(TEXT, app_id, "appID", "id", "Application") \
    X(INT, id, "sqlID", "id", "SQL execution")

#define SQL_TOTAL_COLUMNS(X) \
    QUERY_KEY_COLUMNS(X) \
    X(TEXT, description, "description", "text", "Job description or call site") \
    TASKS_AND_DURATION(X) \
    X(DECIMAL, cpu_percent, "executorCPURatio", "percent", "CPU time as a share of run time") \
    TOTALS(COMPUTED_COLUMN, X)

#define IO_TOTALS(Y, X) \
    Y(X, INT, input_bytes, "input_bytesRead_sum", "bytes", "Read from data sources", t->sum[TASK_INPUT_BYTES]) \
    Y(X, INT, input_rows, "input_recordsRead_sum", "count", "Rows read from data sources", t->sum[TASK_INPUT_RECORDS]) \
    Y(X, INT, output_bytes, "output_bytesWritten_sum", "bytes", "Written to data sinks", t->sum[TASK_OUTPUT_BYTES]) \
    Y(X, INT, output_rows, "output_recordsWritten_sum", "count", "Rows written to data sinks", t->sum[TASK_OUTPUT_RECORDS]) \
    Y(X, INT, disk_spill, "diskBytesSpilled_sum", "bytes", "Spill, at its size on disk", t->sum[TASK_DISK_SPILL_BYTES]) \
    Y(X, INT, memory_spill, "memoryBytesSpilled_sum", "bytes", "Spill, at its size in memory", t->sum[TASK_MEMORY_SPILL_BYTES]) \
    Y(X, INT, shuffle_read, "sr_totalBytesRead_sum", "bytes", "Shuffle data read", t->sum[TASK_SHUFFLE_READ_BYTES]) \
    Y(X, INT, shuffle_write, "sw_bytesWritten_sum", "bytes", "Shuffle data written", t->sum[TASK_SHUFFLE_WRITE_BYTES])

#define IO_TOTAL_COLUMNS(X) \
    QUERY_KEY_COLUMNS(X) \
    IO_TOTALS(COMPUTED_COLUMN, X)
/* clang-format on */

TABLE_ROW(job_total_row, JOB_TOTAL_COLUMNS);
TABLE_ROW(stage_total_row, STAGE_TOTAL_COLUMNS);
TABLE_ROW(sql_total_row, SQL_TOTAL_COLUMNS);
TABLE_ROW(io_total_row, IO_TOTAL_COLUMNS);

static void job_totals_rows(const struct profile *profile, SINK(job_total_row) out)
{
    ranked_list jobs = {0};

    VEC_EACH (job, profile->app->jobs)
        VEC_PUSH(jobs, (struct ranked){.duration_ms = elapsed((*job)->start_ms, (*job)->end_ms),
                                       .item = *job});
    longest_first_sort(&jobs);
    VEC_EACH (ranked, jobs) {
        const struct job *job = ranked->item;
        const struct task_totals totals = job_task_totals(profile->app, job), *t = &totals;

        if (t->count)
            table_add(out, &(struct job_total_row){.id = job->id,
                                                   .tasks = t->count,
                                                   .duration_ms = ranked->duration_ms,
                                                   TOTALS(COMPUTED_CELL, )});
    }
    VEC_RELEASE(jobs);
}

VIEW_DEFINE(job_totals, job_total_row, JOB_TOTAL_COLUMNS,
            .name = "job_level_aggregated_task_metrics",
            .title = "Job level aggregated task metrics", .spells_null = true,
            .about = "A job that ran tasks, with the totals of every stage that it lists.");

static void stage_totals_rows(const struct profile *profile, SINK(stage_total_row) out)
{
    ranked_list stages = {0};

    VEC_EACH (stage, profile->app->stages)
        VEC_PUSH(stages, (struct ranked){.duration_ms = stage_duration_ms(*stage), .item = *stage});
    longest_first_sort(&stages);
    VEC_EACH (ranked, stages) {
        const struct stage *stage = ranked->item;
        const struct task_totals totals = stage_task_totals(profile->app, stage), *t = &totals;

        table_add(out, &(struct stage_total_row){.id = stage->id,
                                                 .tasks = t->count,
                                                 .duration_ms = ranked->duration_ms,
                                                 TOTALS(COMPUTED_CELL, )});
    }
    VEC_RELEASE(stages);
}

VIEW_DEFINE(stage_totals, stage_total_row, STAGE_TOTAL_COLUMNS,
            .name = "stage_level_aggregated_task_metrics",
            .title = "Stage level aggregated task metrics", .spells_null = true,
            .about = "A stage, with the totals of its tasks.");

static void sql_totals_rows(const struct profile *profile, SINK(sql_total_row) out)
{
    ranked_list queries = {0};

    VEC_EACH (query, profile->app->queries)
        if ((*query)->started)
            VEC_PUSH(queries,
                     (struct ranked){.duration_ms = elapsed((*query)->start_ms, (*query)->end_ms),
                                     .item = *query});
    longest_first_sort(&queries);
    VEC_EACH (ranked, queries) {
        const struct query *query = ranked->item;
        const struct task_totals totals = query_task_totals(profile->app, query), *t = &totals;

        if (t->count)
            table_add(out, &(struct sql_total_row){.app_id = profile->app->id,
                                                   .id = query->id,
                                                   .description = query->description,
                                                   .tasks = t->count,
                                                   .duration_ms = ranked->duration_ms,
                                                   .cpu_percent = cpu_percent(t),
                                                   TOTALS(COMPUTED_CELL, )});
    }
    VEC_RELEASE(queries);
}

VIEW_DEFINE(sql_totals, sql_total_row, SQL_TOTAL_COLUMNS,
            .name = "sql_level_aggregated_task_metrics",
            .title = "SQL level aggregated task metrics",
            .about = "A SQL execution that ran tasks, with the totals of its jobs.");

static void io_totals_rows(const struct profile *profile, SINK(io_total_row) out)
{
    VEC_EACH (query, profile->app->queries) {
        const struct task_totals totals = query_task_totals(profile->app, *query), *t = &totals;

        if ((*query)->started && t->count)
            table_add(out, &(struct io_total_row){.app_id = profile->app->id,
                                                  .id = (*query)->id,
                                                  IO_TOTALS(COMPUTED_CELL, )});
    }
}

VIEW_DEFINE(io_totals, io_total_row, IO_TOTAL_COLUMNS, .name = "io_metrics", .title = "IO Metrics",
            .about = "A SQL execution that ran tasks, with the data that it moved.");
