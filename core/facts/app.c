/* The application's own facts, and the order in which the tables are built. */
#include "core/facts/capacity.h"
#include "core/facts/parts.h"
#include "core/facts/shape.h"

static const char *queue_of(const struct properties *settings)
{
    static const char *const names[] = {"spark.yarn.queue", "spark.kubernetes.namespace",
                                        "spark.scheduler.pool"};
    const char *master = properties_get(settings, "spark.master");

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        const char *queue = properties_get(settings, names[i]);

        if (queue && *queue)
            return queue;
    }
    return text_starts_with(master, "yarn") || text_starts_with(master, "k8s:") ? "default" : NULL;
}

static bool is_interactive(const struct app *app)
{
    const struct properties *settings = &app->spark_properties;

    /* Databricks runs jobs in its shell too, on clusters that it names for the job. */
    if (text_equal(app->name, "Databricks Shell"))
        return !text_equal(properties_get(settings, "spark.databricks.clusterSource"), "JOB") &&
               !text_starts_with(
                   properties_get(settings, "spark.databricks.clusterUsageTags.clusterName"),
                   "job-");
    return is_shell_name(app->name) || properties_get(settings, "spark.repl.class.uri") ||
           properties_get(settings, "spark.repl.class.outputDir");
}

/* How the last thing that the application tried ended. */
static const char *last_work_status(const struct facts *facts, const struct app *app)
{
    const struct job *job = app->jobs.len ? app->jobs.items[app->jobs.len - 1] : NULL;
    const struct query_fact *query =
        facts->queries.len ? &facts->queries.items[facts->queries.len - 1] : NULL;

    if (query && text_equal(query->status, FACT_FAILED) &&
        (!job || query->start_ms >= job->start_ms))
        return FACT_FAILED;
    if (!job || (app->streaming && (!job->result || job_was_cancelled(job))))
        return FACT_SUCCEEDED; /* a stream can only be stopped in mid-batch */
    query = facts_find_query(facts, job->sql_id);
    if (query && !text_equal(query->status, FACT_UNFINISHED))
        return query->status;
    if (!job->result)
        return FACT_UNFINISHED;
    return text_equal(job->result, "JobFailed") ? FACT_FAILED : FACT_SUCCEEDED;
}

/* An exit code of 0 proves nothing: Spark's shutdown hook logs it after an uncaught exception. */
static const char *outcome_of(const struct facts *facts, const struct app *app)
{
    if (value_or(app->exit_code, 0) != 0)
        return FACT_FAILED;
    return app->ended ? last_work_status(facts, app) : FACT_UNFINISHED;
}

static void describe_app(struct facts *facts, const struct app *app)
{
    struct app_fact *fact = &facts->app;
    int64_t end_ms = app->ended ? value_or(app->end_ms, app->last_event_ms) : app->last_event_ms;
    slot_timeline slots = slot_timeline_of(app);

    fact->id = app->id;
    fact->attempt = app->attempt;
    fact->name = app->name;
    fact->user = app->user;
    fact->queue = queue_of(&app->spark_properties);
    fact->outcome = outcome_of(facts, app);
    fact->spark_version = app->spark_version;
    fact->start_ms = app->start_ms;
    fact->duration_ms = elapsed(app->start_ms, end_ms);
    fact->peak_cores = slots_peak_cores(&slots);
    fact->core_ms_held = slots.len ? app_core_ms(app, end_ms) : NO_VALUE;
    fact->core_ms_used = checked_multiply(fact->task_time_ms, cores_per_task(app));
    fact->interactive = is_interactive(app);
    fact->wall_cost_ms = fact->core_cost_ms = NO_VALUE;
    fact->top_wall_cost_ms = fact->top_core_cost_ms = NO_VALUE;
    VEC_RELEASE(slots);
}

void facts_build(struct facts *facts, const struct app *app)
{
    facts_add_stages(facts, app);
    facts_add_queries(facts, app);
    facts_add_operators(facts, app);
    facts_add_scans(facts, app);
    describe_app(facts, app);
}
