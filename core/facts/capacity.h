/* How many cores and task slots the application held, over time. */
#ifndef CORE_FACTS_CAPACITY_H
#define CORE_FACTS_CAPACITY_H

#include "core/model/app.h"

/* What is held from `time_ms` until the next step. */
struct slot_step {
    int64_t time_ms;
    int64_t cores, slots;
    double slot_ms_before; /* the integral of the slots up to this step */
};

/* Ascending in time. Release it with VEC_RELEASE. */
typedef VEC(struct slot_step) slot_timeline;

/* All executors, each with the slots of its own resource profile. */
slot_timeline slot_timeline_of(const struct app *app);
/* Only the executors that can run the tasks of that resource profile, with the slots for those. */
slot_timeline slot_timeline_for(const struct app *app, int64_t profile_id);

/* Slots times the time for which they were held. */
double slot_ms_between(const slot_timeline *timeline, int64_t start_ms, int64_t end_ms);
/* The mean over the period, rounded. NO_VALUE if the log shows no executor in it. */
int64_t slots_between(const slot_timeline *timeline, int64_t start_ms, int64_t end_ms);
int64_t cores_at(const slot_timeline *timeline, int64_t time_ms);
/* NO_VALUE if the log shows no executor. */
int64_t slots_peak_cores(const slot_timeline *timeline);

/* spark.task.cpus, which may be a fraction. */
double cores_per_task(const struct app *app);
/* The same, unless the stage's resource profile asks for another number. */
double cores_per_task_in(const struct app *app, const struct stage_attempt *attempt);

#endif
