/* queries.csv, and the totals of the application. */
#include "core/facts/parts.h"
#include "core/facts/shape.h"
#include "core/model/settings.h"

bool job_was_cancelled(const struct job *job)
{
    const char *reason = job->failure_reason;

    if (!text_starts_with(reason, "Job "))
        return false;
    reason += strlen("Job ");
    return text_starts_with(reason + strspn(reason, "0123456789 "), "cancelled");
}

/* The job whose failure ended the query, or NULL. One after which the query went on does not count.
 * Adaptive execution cancels jobs that it no longer needs, so where Spark would have logged an
 * error (`error_is_logged`) a cancelled job does not count either. */
static const struct job *fatal_job(const struct query *query, bool error_is_logged)
{
    const struct job *cancelled = NULL;
    int64_t went_on_ms = NO_VALUE;

    VEC_EACH (entry, query->jobs)
        if (text_equal((*entry)->result, "JobSucceeded"))
            went_on_ms = MAX(went_on_ms, (*entry)->start_ms);
    VEC_EACH (entry, query->jobs) {
        const struct job *job = *entry;

        if (!text_equal(job->result, "JobFailed") ||
            (job->end_ms != NO_VALUE && job->end_ms <= went_on_ms))
            continue;
        if (!job_was_cancelled(job))
            return job;
        if (!cancelled && !error_is_logged)
            cancelled = job;
    }
    return cancelled;
}

static void set_status(struct facts *facts, const struct query *query, bool logs_errors,
                       struct query_fact *fact)
{
    bool ended = query->end_ms != NO_VALUE;
    const struct job *job = fatal_job(query, logs_errors && ended);

    fact->error = facts_brief_error(&facts->texts, query->error);
    if (!fact->error && job)
        fact->error = facts_brief_error(&facts->texts, job->failure_reason);
    fact->status = fact->error || job ? FACT_FAILED : ended ? FACT_SUCCEEDED : FACT_UNFINISHED;
}

static void add_query(struct facts *facts, const struct query *query, bool logs_errors)
{
    struct query_fact *fact = VEC_ADD(facts->queries);

    *fact = (struct query_fact){
        .id = query->id,
        .root_id = query->root_id,
        .description = query->description,
        .start_ms = query->start_ms,
        .end_ms = query->end_ms,
        .duration_ms = elapsed(query->start_ms, query->end_ms),
        .jobs = (int64_t)query->jobs.len,
    };
    set_status(facts, query, logs_errors, fact);
    if (query->initial_plan)
        fact->plan_shape =
            intern(&facts->texts, str_of(shape_text(plan_shape(query->initial_plan)).text));
}

/* Each stage counts once: for the application, and for the query of the first job that lists it. */
static void add_up_work(struct facts *facts, const struct app *app)
{
    struct work *of_query = xcalloc(facts->queries.len + 1, sizeof *of_query);
    struct work all = {0};
    const struct stage_fact *fact = facts->stages.items;

    VEC_EACH (stage, app->stages) {
        const struct query_fact *query = facts_find_query(facts, fact->sql_id);
        size_t index = query ? (size_t)(query - facts->queries.items) : facts->queries.len;

        if (query)
            facts->queries.items[index].stages++;
        for (const struct stage_attempt *at = (*stage)->attempts; at; at = at->next, fact++) {
            struct work work = work_of_attempt(at, fact->wasted_time_ms);

            work_add(&of_query[index], &work);
            work_add(&all, &work);
        }
    }
    for (size_t i = 0; i < facts->queries.len; i++)
        WORK_COPY(&facts->queries.items[i], &of_query[i]);
    WORK_COPY(&facts->app, &all);
    free(of_query);
}

void facts_add_queries(struct facts *facts, const struct app *app)
{
    bool logs_errors = spark_release(app->spark_version) >= SPARK_RELEASE(3, 4, 0);

    VEC_RESERVE(facts->queries, app->queries.len);
    VEC_EACH (query, app->queries)
        add_query(facts, *query, logs_errors);
    add_up_work(facts, app);
}
