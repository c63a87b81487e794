/* Which worker gets which log. They go out in order, but a few small remote logs are set aside for
 * each worker, which is told of them and fetches them while it reads the ones before. */
#ifndef SCHEDULER_JOB_QUEUE_H
#define SCHEDULER_JOB_QUEUE_H

#include "scheduler/pool.h"

struct job_queue {
    const struct pool_job *jobs;
    size_t njobs;
    size_t next;  /* the first that is neither taken nor set aside */
    size_t nleft; /* not yet taken */
    struct lane *lanes;
    size_t nlanes;
};

/* There is a lane for each worker. `jobs` are borrowed. */
struct job_queue job_queue_start(const struct pool_job *jobs, size_t njobs, size_t nlanes);
/* A job must be left. Appends to `messages` what the worker should be sent before that job. */
const struct pool_job *job_queue_take(struct job_queue *queue, size_t lane, struct buf *messages);
void job_queue_release(struct job_queue *queue);

#endif
