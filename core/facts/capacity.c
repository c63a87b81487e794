#include "core/facts/capacity.h"

#include <math.h>

#include "core/model/settings.h"

int64_t cores_per_task(const struct app *app)
{
    int64_t cores = setting_int(&app->spark_properties, "spark.task.cpus", 1);

    return MAX(cores, 1);
}

/* The scarcer of cores and GPUs decides. `profile` may be NULL. */
static int64_t executor_slots(const struct executor *executor,
                              const struct resource_profile *profile, int64_t task_cores)
{
    if (!profile)
        return executor->cores / task_cores;

    double task_cpus = decimal_to_double(profile->task_cpus);
    double task_gpus = decimal_to_double(profile->task_gpus);
    double slots = (double)executor->cores / (task_cpus > 0 ? task_cpus : (double)task_cores);

    if (profile->gpus > 0 && task_gpus > 0)
        slots = fmin(slots, (double)profile->gpus / task_gpus);
    return number_round(floor(slots + 1e-6));
}

static int by_time(const void *a, const void *b)
{
    const struct slot_step *x = a, *y = b;

    return COMPARE(x->time_ms, y->time_ms);
}

/* One step for each executor's arrival and departure, holding the change. */
static slot_timeline changes_of(const struct app *app)
{
    slot_timeline changes = {0};
    struct id_map profiles = {0};
    int64_t task_cores = cores_per_task(app);

    VEC_EACH (profile, app->resource_profiles)
        id_map_put(&profiles, profile->id, profile);
    VEC_EACH (entry, app->executors) {
        const struct executor *executor = *entry;
        int64_t added_ms = executor->added_ms, removed_ms = executor->removed_ms;

        if (executor->cores <= 0 || added_ms == NO_VALUE ||
            (removed_ms != NO_VALUE && removed_ms < added_ms))
            continue;

        int64_t slots = executor_slots(
            executor, id_map_get(&profiles, executor->resource_profile_id), task_cores);

        VEC_PUSH(changes, (struct slot_step){added_ms, executor->cores, slots, 0});
        if (removed_ms != NO_VALUE)
            VEC_PUSH(changes, (struct slot_step){removed_ms, -executor->cores, -slots, 0});
    }
    id_map_release(&profiles);
    VEC_SORT(changes, by_time);
    return changes;
}

static double slot_ms_until(const struct slot_step *step, int64_t time_ms)
{
    return step->slot_ms_before + (double)step->slots * ((double)time_ms - (double)step->time_ms);
}

slot_timeline slot_timeline_of(const struct app *app)
{
    slot_timeline timeline = changes_of(app);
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
