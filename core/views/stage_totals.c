#include "core/views/stage_totals.h"

/* Photon leaves two of the task metrics empty, and has accumulators for them instead. */
static void take_photon_metrics(const struct stage *stage, struct task_totals *totals)
{
    int64_t *write_ns = &totals->sum[TASK_SHUFFLE_WRITE_TIME_NS];

    *write_ns = totals->max_peak_memory_bytes = 0;
    VEC_EACH (entry, stage->accumulators) {
        const char *name = (*entry)->accumulator->name;

        if (text_contains(name, "peak memory usage"))
            totals->max_peak_memory_bytes = MAX(totals->max_peak_memory_bytes, (*entry)->stats.max);
        else if (text_contains(name, "part of shuffle file write"))
            *write_ns = checked_add(*write_ns, (*entry)->stats.total);
    }
    *write_ns -= *write_ns % NS_PER_MS;
}

struct task_totals stage_task_totals(const struct app *app, const struct stage *stage)
{
    static const enum task_metric in_ns[] = {TASK_CPU_TIME_NS, TASK_DESERIALIZE_CPU_TIME_NS,
                                             TASK_SHUFFLE_WRITE_TIME_NS};
    struct task_totals totals = {0};

    for (const struct stage_attempt *attempt = stage->attempts; attempt; attempt = attempt->next) {
        task_totals_merge(&totals, &attempt->totals);
        for (size_t i = 0; i < ARRAY_LEN(in_ns); i++)
            totals.sum[in_ns[i]] -= totals.sum[in_ns[i]] % NS_PER_MS;
    }
    if (app->runtime == RUNTIME_PHOTON && totals.count)
        take_photon_metrics(stage, &totals);
    return totals;
}

struct task_totals job_task_totals(const struct app *app, const struct job *job)
{
    struct task_totals totals = {0};

    for (size_t i = 0; i < job->nstages; i++) {
        const struct stage *stage = app_find_stage(app, job->stage_ids[i]);

        if (stage) {
            struct task_totals part = stage_task_totals(app, stage);

            task_totals_merge(&totals, &part);
        }
    }
    return totals;
}

struct task_totals query_task_totals(const struct app *app, const struct query *query)
{
    struct task_totals totals = {0};

    VEC_EACH (job, query->jobs) {
        struct task_totals part = job_task_totals(app, *job);

        task_totals_merge(&totals, &part);
    }
    return totals;
}

struct decimal cpu_percent(const struct task_totals *totals)
{
    int64_t cpu_ms = totals->sum[TASK_CPU_TIME_NS] / NS_PER_MS,
            run_ms = totals->sum[TASK_RUN_TIME_MS];

    return run_ms > 0 ? decimal_percent(MIN(cpu_ms, run_ms), run_ms, 2) : (struct decimal){0, 2};
}

int64_t attempt_duration_ms(const struct stage_attempt *attempt)
{
    return elapsed(attempt->submitted_ms, attempt->completed_ms);
}

int64_t stage_duration_ms(const struct stage *stage)
{
    int64_t sum_ms = NO_VALUE;

    for (const struct stage_attempt *attempt = stage->attempts; attempt; attempt = attempt->next)
        if (attempt_duration_ms(attempt) != NO_VALUE)
            sum_ms = checked_add(value_or(sum_ms, 0), attempt_duration_ms(attempt));
    return sum_ms;
}
