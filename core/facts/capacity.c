#include "core/facts/capacity.h"

#include <math.h>

#include "core/model/settings.h"

#define ANY_PROFILE (-1)
/* Less than this is taken for a mistake. */
#define MIN_TASK_CORES 0.001

double cores_per_task(const struct app *app)
{
    double cores = setting_double(&app->spark_properties, "spark.task.cpus", 1);

    return cores >= MIN_TASK_CORES ? cores : 1;
}

static int compare_with_profile(const void *id, const void *profile)
{
    return COMPARE(*(const int64_t *)id, ((const struct resource_profile *)profile)->id);
}

/* NULL if the log lacks it. */
static const struct resource_profile *find_profile(const struct app *app, int64_t id)
{
    if (!app->resource_profiles.len)
        return NULL;
    return bsearch(&id, app->resource_profiles.items, app->resource_profiles.len,
                   sizeof(struct resource_profile), compare_with_profile);
}

static double cores_per_task_of(const struct app *app, const struct resource_profile *profile)
{
    double cores = profile ? decimal_to_double(profile->task_cpus) : 0;

    return cores >= MIN_TASK_CORES ? cores : cores_per_task(app);
}

double cores_per_task_in(const struct app *app, const struct stage_attempt *attempt)
{
    return cores_per_task_of(app, find_profile(app, attempt->resource_profile_id));
}

/* The scarcer of cores and GPUs decides. */
static int64_t executor_slots(const struct app *app, const struct executor *executor,
                              int64_t task_profile_id)
{
    const struct resource_profile *own = find_profile(app, executor->resource_profile_id);
    const struct resource_profile *of_tasks =
        task_profile_id == ANY_PROFILE ? own : find_profile(app, task_profile_id);
    double task_gpus = of_tasks ? decimal_to_double(of_tasks->task_gpus) : 0;
    double slots = (double)executor->cores / cores_per_task_of(app, of_tasks);

    if (own && own->gpus > 0 && task_gpus > 0)
        slots = fmin(slots, (double)own->gpus / task_gpus);
    return number_round(floor(slots + 1e-6));
}

/* A profile that asks only for a task's resources runs on the default executors. */
static int64_t profile_of_executors(const struct app *app, int64_t task_profile_id)
{
    VEC_EACH (executor, app->executors)
        if ((*executor)->resource_profile_id == task_profile_id)
            return task_profile_id;
    return task_profile_id == ANY_PROFILE ? ANY_PROFILE : 0;
}

static int by_time(const void *a, const void *b)
{
    const struct slot_step *x = a, *y = b;

    return COMPARE(x->time_ms, y->time_ms);
}

/* One step for each executor's arrival and departure, holding the change. */
static slot_timeline changes_of(const struct app *app, int64_t task_profile_id)
{
    slot_timeline changes = {0};
    int64_t wanted_id = profile_of_executors(app, task_profile_id);

    VEC_EACH (entry, app->executors) {
        const struct executor *executor = *entry;
        int64_t added_ms = executor->added_ms, removed_ms = executor->removed_ms;

        if (executor->cores <= 0 || added_ms == NO_VALUE ||
            (removed_ms != NO_VALUE && removed_ms < added_ms) ||
            (wanted_id != ANY_PROFILE && MAX(executor->resource_profile_id, 0) != wanted_id))
            continue;

        int64_t slots = executor_slots(app, executor, task_profile_id);

        VEC_PUSH(changes, (struct slot_step){added_ms, executor->cores, slots, 0});
        if (removed_ms != NO_VALUE)
            VEC_PUSH(changes, (struct slot_step){removed_ms, -executor->cores, -slots, 0});
    }
    VEC_SORT(changes, by_time);
    return changes;
}

static double slot_ms_until(const struct slot_step *step, int64_t time_ms)
{
    return step->slot_ms_before + (double)step->slots * ((double)time_ms - (double)step->time_ms);
}

slot_timeline slot_timeline_of(const struct app *app)
{
    return slot_timeline_for(app, ANY_PROFILE);
}

slot_timeline slot_timeline_for(const struct app *app, int64_t profile_id)
{
    slot_timeline timeline = changes_of(app, profile_id);
    struct slot_step held = {0};
    size_t nsteps = 0;

    for (size_t i = 0; i < timeline.len; i++) {
        struct slot_step change = timeline.items[i];

        if (i == 0 || change.time_ms != held.time_ms)
            nsteps++;
        held = (struct slot_step){change.time_ms, checked_add(held.cores, change.cores),
                                  checked_add(held.slots, change.slots),
                                  slot_ms_until(&held, change.time_ms)};
        timeline.items[nsteps - 1] = held;
    }
    timeline.len = nsteps;
    return timeline;
}

static const struct slot_step *step_at(const slot_timeline *timeline, int64_t time_ms)
{
    static const struct slot_step nothing_held;
    size_t low = 0, high = timeline->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (timeline->items[middle].time_ms <= time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &timeline->items[low - 1] : &nothing_held;
}

double slot_ms_between(const slot_timeline *timeline, int64_t start_ms, int64_t end_ms)
{
    return slot_ms_until(step_at(timeline, end_ms), end_ms) -
           slot_ms_until(step_at(timeline, start_ms), start_ms);
}

int64_t slots_between(const slot_timeline *timeline, int64_t start_ms, int64_t end_ms)
{
    double length_ms = (double)end_ms - (double)start_ms;
    double slots = length_ms > 0 ? slot_ms_between(timeline, start_ms, end_ms) / length_ms
                                 : (double)step_at(timeline, start_ms)->slots;

    return slots > 0 ? number_round(fmax(slots, 1)) : NO_VALUE;
}

int64_t cores_at(const slot_timeline *timeline, int64_t time_ms)
{
    return step_at(timeline, time_ms)->cores;
}

int64_t slots_peak_cores(const slot_timeline *timeline)
{
    int64_t peak = NO_VALUE;

    VEC_EACH (step, *timeline)
        peak = MAX(peak, step->cores);
    return peak;
}
