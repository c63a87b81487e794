/* The application, its executors and its jobs. */

#include "core/model/runtime.h"
#include "core/views/cells.h"
#include "core/views/views.h"

/* clang-format off */
#define APP_NAME_COLUMNS(X) \
    X(TEXT, name, "appName", "text", "Application name") \
    X(TEXT, id, "appId", "id", "Application id")

#define APPLICATION_COLUMNS(X) \
    APP_NAME_COLUMNS(X) \
    X(INT, attempt, "attemptId", "id", "Application attempt, from 1") \
    X(TEXT, user, "sparkUser", "text", "User who ran it") \
    X(INT, start_ms, "startTime", "epoch ms", "When it started") \
    X(INT, end_ms, "endTime", "epoch ms", "When it ended or, failing that, its last job or query did") \
    X(INT, duration_ms, "duration", "ms", "From startTime to endTime") \
    X(TEXT, duration_text, "durationStr", "text", "The same, as Spark's UI shows it") \
    X(TEXT, runtime, "sparkRuntime", "text", "SPARK, SPARK_RAPIDS, PHOTON or AURON") \
    X(TEXT, version, "sparkVersion", "text", "Spark version; on Databricks, the runtime's name") \
    X(BOOL, gpu_plugin, "pluginEnabled", "flag", "The RAPIDS plugin was on") \
    X(INT, core_seconds, "totalCoreSeconds", "s", "Executor cores times their lifetime, rounded up") \
    X(INT, exit_code, "exitCode", "number", "The driver's exit code, if Spark 4 logged one")

#define LOG_PATH_COLUMNS(X) \
    APP_NAME_COLUMNS(X) \
    X(TEXT, address, "eventLogPath", "text", "Where its log was read")

#define EXECUTOR_COLUMNS(X) \
    X(INT, profile_id, "resourceProfileId", "id", "Resource profile") \
    X(INT, count, "numExecutors", "count", "Executors that ever had this profile") \
    X(INT, cores, "executorCores", "count", "Cores of the largest of them") \
    X(INT, memory, "maxMem", "bytes", "Its memory for cached blocks") \
    X(INT, on_heap, "maxOnHeapMem", "bytes", "The on-heap part of that; -1 if unknown") \
    X(INT, off_heap, "maxOffHeapMem", "bytes", "The off-heap part of that") \
    X(INT, heap_mib, "executorMemory", "MiB", "Heap that the profile asks for") \
    X(INT, gpus, "numGpusPerExecutor", "count", "GPUs that the profile asks for") \
    X(INT, off_heap_mib, "executorOffHeap", "MiB", "Off-heap memory that the profile asks for") \
    X(DECIMAL, task_cpus, "taskCpu", "count", "Cores for each task") \
    X(DECIMAL, task_gpus, "taskGpu", "count", "GPUs for each task")

#define JOB_COLUMNS(X) \
    X(INT, id, "jobID", "id", "Job") \
    X(TEXT, stage_ids, "stageIds", "list", "Its stages, skipped ones too, as the log lists them") \
    X(INT, sql_id, "sqlID", "id", "The SQL execution that started it") \
    X(INT, start_ms, "startTime", "epoch ms", "When it was submitted") \
    X(INT, end_ms, "endTime", "epoch ms", "When it ended")
/* clang-format on */

TABLE_ROW(application_row, APPLICATION_COLUMNS);
TABLE_ROW(log_path_row, LOG_PATH_COLUMNS);
TABLE_ROW(executor_row, EXECUTOR_COLUMNS);
TABLE_ROW(job_row, JOB_COLUMNS);

static const char *spark_duration_text(struct buf *out, int64_t ms)
{
    static const struct {
        int64_t below_ms, unit_ms;
        int places;
        const char *unit;
    } steps[] = {
        {100, 1, 0, " ms"},         {1000, 1000, 1, " s"},       {60000, 1000, 0, " s"},
        {600000, 60000, 1, " min"}, {3600000, 60000, 0, " min"}, {INT64_MAX, 3600000, 1, " h"},
    };
    size_t i = 0;
    char digits[NUMBER_TEXT_MAX];

    if (ms == NO_VALUE)
        return NULL;
    while (i + 1 < ARRAY_LEN(steps) && ms >= steps[i].below_ms)
        i++;
    buf_add_str(out, str_between(digits, decimal_format(digits, decimal_ratio(ms, steps[i].unit_ms,
                                                                              steps[i].places))));
    buf_add_text(out, steps[i].unit);
    return buf_text(out);
}

static void application_rows(const struct profile *profile, SINK(application_row) out)
{
    const struct app *app = profile->app;
    int64_t duration_ms = elapsed(app->start_ms, app->end_ms),
            core_ms = app_core_ms(app, app->end_ms);
    struct buf text = {0};

    table_add(out, &(struct application_row){
                       .name = app->name,
                       .id = app->id,
                       .attempt = app->attempt,
                       .user = app->user,
                       .start_ms = app->start_ms,
                       .end_ms = app->end_ms,
                       .duration_ms = duration_ms,
                       .duration_text = spark_duration_text(&text, duration_ms),
                       .runtime = runtime_name(app->runtime),
                       .version = app->spark_version,
                       .gpu_plugin = app->gpu_plugin,
                       .core_seconds = core_ms / 1000 + (core_ms % 1000 > 0),
                       .exit_code = app->exit_code,
                   });
    buf_release(&text);
}

VIEW_DEFINE(application, application_row, APPLICATION_COLUMNS, .name = "application_information",
            .title = "Application Information", .about = "The application attempt.");

static void log_path_rows(const struct profile *profile, SINK(log_path_row) out)
{
    table_add(out, &(struct log_path_row){.name = profile->app->name,
                                          .id = profile->app->id,
                                          .address = profile->log_address});
}

VIEW_DEFINE(log_path, log_path_row, LOG_PATH_COLUMNS, .name = "application_log_path_mapping",
            .title = "Application Log Path Mapping",
            .about = "The application, and its event log.");

/* By profile, and within one the largest first: JVMs with equal settings differ a little. */
static int compare_executors(const void *a, const void *b)
{
    const struct executor *left = *(const struct executor *const *)a,
                          *right = *(const struct executor *const *)b;

    if (left->resource_profile_id != right->resource_profile_id)
        return COMPARE(left->resource_profile_id, right->resource_profile_id);
    if (left->cores != right->cores)
        return COMPARE(right->cores, left->cores);
    if (left->max_memory_bytes != right->max_memory_bytes)
        return COMPARE(right->max_memory_bytes, left->max_memory_bytes);
    return COMPARE(left->index, right->index);
}

static void add_executor_row(SINK(executor_row) out, const struct executor *sample, size_t count,
                             const struct resource_profile *asked)
{
    const struct resource_profile unknown = {.memory_mib = NO_VALUE,
                                             .off_heap_mib = NO_VALUE,
                                             .gpus = NO_VALUE,
                                             .task_cpus = NO_DECIMAL,
                                             .task_gpus = NO_DECIMAL};

    asked = asked ? asked : &unknown;
    table_add(out, &(struct executor_row){
                       .profile_id = sample->resource_profile_id,
                       .count = (int64_t)count,
                       .cores = sample->cores,
                       .memory = value_or(sample->max_memory_bytes, 0),
                       .on_heap = value_or(sample->max_on_heap_bytes, -1),
                       .off_heap = value_or(sample->max_off_heap_bytes, 0),
                       .heap_mib = asked->memory_mib,
                       .gpus = asked->gpus,
                       .off_heap_mib = asked->off_heap_mib,
                       .task_cpus = asked->task_cpus,
                       .task_gpus = asked->task_gpus,
                   });
}

static void executors_rows(const struct profile *profile, SINK(executor_row) out)
{
    VEC(const struct executor *) sorted = {0};
    struct id_map profiles = {0};

    VEC_EACH (asked, profile->app->resource_profiles)
        id_map_put(&profiles, asked->id, asked);
    VEC_EACH (executor, profile->app->executors)
        if ((*executor)->announced)
            VEC_PUSH(sorted, *executor);
    VEC_SORT(sorted, compare_executors);
    for (size_t first = 0, end = 0; first < sorted.len; first = end) {
        int64_t id = sorted.items[first]->resource_profile_id;

        while (end < sorted.len && sorted.items[end]->resource_profile_id == id)
            end++;
        add_executor_row(out, sorted.items[first], end - first, id_map_get(&profiles, id));
    }
    id_map_release(&profiles);
    VEC_RELEASE(sorted);
}

VIEW_DEFINE(executors, executor_row, EXECUTOR_COLUMNS, .name = "executor_information",
            .title = "Executor Information", .about = "The executors of one resource profile.");

static void jobs_rows(const struct profile *profile, SINK(job_row) out)
{
    struct buf ids = {0}, list = {0};

    VEC_EACH (item, profile->app->jobs) {
        const struct job *job = *item;

        buf_reset(&list);
        buf_printf(&list, "[%s]", id_list_text(&ids, job->listed_stage_ids, job->nlisted));
        table_add(out, &(struct job_row){
                           .id = job->id,
                           .stage_ids = buf_text(&list),
                           .sql_id = job->sql_id,
                           .start_ms = job->started ? job->start_ms : job->end_ms,
                           .end_ms = job->end_ms,
                       });
    }
    buf_release(&ids);
    buf_release(&list);
}

VIEW_DEFINE(jobs, job_row, JOB_COLUMNS, .name = "job_information", .title = "Job Information",
            .about = "A job.");
