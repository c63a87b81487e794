/* The keys of jobs: short, readable, and each given once. */
#ifndef CORE_FLEET_JOBS_KEY_H
#define CORE_FLEET_JOBS_KEY_H

#include "core/fleet/jobs/runs.h"

/* Set `texts`, and zero the rest. */
struct job_keys {
    struct intern_pool *texts;
    struct text_map first_runs; /* by the keys that are taken */
};

/* For a job whose first run this is: its name without dates and run numbers. If an earlier job has
 * that, then with the user, or the name as it is, or with a hash. `run` must outlive `keys`. */
const char *job_keys_make(struct job_keys *keys, const struct run_clues *run);
void job_keys_release(struct job_keys *keys);

#endif
