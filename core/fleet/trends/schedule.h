/* When a job runs, learnt from when it did. */
#ifndef CORE_FLEET_TRENDS_SCHEDULE_H
#define CORE_FLEET_TRENDS_SCHEDULE_H

#include "core/fleet/trends/history.h"

struct schedule {
    const char *words;   /* such as "daily" or "weekdays"; NULL if it keeps to none */
    int64_t gap_ms;      /* the median between runs; NO_VALUE with one run */
    int64_t missed_runs; /* since its latest */
    int64_t first_missed_ms;
    bool is_retired;
};

/* `words` is kept in `texts`. */
struct schedule schedule_of(const struct job_history *job, int64_t now_ms, struct arena *texts);

#endif
