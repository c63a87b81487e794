/* A packed task is: which metrics are not 0, the id and launch time as differences from the task
 * before, the small fields, and then those metrics. */
#include "core/model/task.h"

#include "core/model/app.h"

#define HEAD_FIELDS 8

void task_totals_add(struct task_totals *totals, const struct task *task)
{
    const int64_t *metrics = task->metrics;

    if (!totals->count++ || metrics[TASK_DURATION_MS] < totals->min_duration_ms)
        totals->min_duration_ms = metrics[TASK_DURATION_MS];
    totals->failed += task->status == TASK_FAILED;
    totals->killed += task->status == TASK_KILLED;
    for (size_t i = 0; i < TASK_METRIC_COUNT; i++)
        totals->sum[i] = checked_add(totals->sum[i], metrics[i]);
    totals->max_duration_ms = MAX(totals->max_duration_ms, metrics[TASK_DURATION_MS]);
    totals->max_input_bytes = MAX(totals->max_input_bytes, metrics[TASK_INPUT_BYTES]);
    totals->max_peak_memory_bytes =
        MAX(totals->max_peak_memory_bytes, metrics[TASK_PEAK_MEMORY_BYTES]);
    totals->max_result_bytes = MAX(totals->max_result_bytes, metrics[TASK_RESULT_BYTES]);
}

void task_totals_merge(struct task_totals *totals, const struct task_totals *other)
{
    if (other->count && (!totals->count || other->min_duration_ms < totals->min_duration_ms))
        totals->min_duration_ms = other->min_duration_ms;
    totals->count += other->count;
    totals->failed += other->failed;
    totals->killed += other->killed;
    for (size_t i = 0; i < TASK_METRIC_COUNT; i++)
        totals->sum[i] = checked_add(totals->sum[i], other->sum[i]);
    totals->max_duration_ms = MAX(totals->max_duration_ms, other->max_duration_ms);
    totals->max_input_bytes = MAX(totals->max_input_bytes, other->max_input_bytes);
    totals->max_peak_memory_bytes =
        MAX(totals->max_peak_memory_bytes, other->max_peak_memory_bytes);
    totals->max_result_bytes = MAX(totals->max_result_bytes, other->max_result_bytes);
}

/* Differences wrap around, so that adding them back is exact for any two values. */
static int64_t step_to(int64_t *last, int64_t value)
{
    uint64_t step = (uint64_t)value - (uint64_t)*last;

    *last = value;
    return (int64_t)step;
}

static int64_t step_by(int64_t *last, int64_t step)
{
    return *last = (int64_t)((uint64_t)*last + (uint64_t)step);
}

void task_record(struct app *app, struct stage_attempt *attempt, const struct task *task)
{
    struct packed *out = &attempt->tasks;
    uint32_t present = 0;

    for (size_t i = 0; i < TASK_METRIC_COUNT; i++)
        present |= (uint32_t)(task->metrics[i] != 0) << i;
    packed_reserve(out, &app->arena,
                   (HEAD_FIELDS + (size_t)__builtin_popcount(present)) * VARINT_MAX);
    packed_put(out, present);
    packed_put(out, step_to(&attempt->last_task_id, task->id));
    packed_put(out, step_to(&attempt->last_launch_ms, task->launch_ms));
    packed_put(out, task->index);
    packed_put(out, task->attempt);
    packed_put(out, (int64_t)task->executor->index);
    packed_put(out, (int64_t)task->status << 2 | task->speculative << 1 | (task->failure != NULL));
    if (task->failure) {
        packed_put(out, (int64_t)app->task_failures.len);
        VEC_PUSH(app->task_failures, *task->failure);
    }
    for (; present; present &= present - 1)
        packed_put(out, task->metrics[__builtin_ctz(present)]);

    int64_t finish_ms = checked_add(task->launch_ms, task->metrics[TASK_DURATION_MS]);

    attempt->first_launch_ms = least_present(attempt->first_launch_ms, task->launch_ms);
    attempt->last_finish_ms = MAX(attempt->last_finish_ms, finish_ms);
    task_totals_add(&attempt->totals, task);
}

struct task_reader task_reader_of(const struct app *app, const struct stage_attempt *attempt)
{
    return (struct task_reader){.app = app, .records = packed_read(&attempt->tasks)};
}

bool task_reader_next(struct task_reader *reader, struct task *task)
{
    struct packed_reader *in = &reader->records;

    if (!packed_has_record(in))
        return false;

    uint32_t present = (uint32_t)packed_get(in);

    task->id = step_by(&reader->last_id, packed_get(in));
    task->launch_ms = step_by(&reader->last_launch_ms, packed_get(in));
    task->index = packed_get(in);
    task->attempt = packed_get(in);
    task->executor = reader->app->executors.items[packed_get(in)];

    int64_t flags = packed_get(in);

    task->status = (enum task_status)(flags >> 2);
    task->speculative = flags & 2;
    task->failure = flags & 1 ? &reader->app->task_failures.items[packed_get(in)] : NULL;
    memset(task->metrics, 0, sizeof task->metrics);
    for (; present; present &= present - 1)
        task->metrics[__builtin_ctz(present)] = packed_get(in);
    return true;
}

const char *task_status_name(enum task_status status)
{
    return status == TASK_SUCCEEDED ? "SUCCESS" : status == TASK_FAILED ? "FAILED" : "KILLED";
}
