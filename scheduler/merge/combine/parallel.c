#include "scheduler/merge/combine/parallel.h"

#include <stdint.h>
#include <uv.h>

/* More would only wait for the largest table. */
#define MAX_THREADS 4U
#define NO_STEP SIZE_MAX

struct step_queue {
    int (*step)(void *context, size_t index, struct err *err);
    void *context;
    size_t nsteps;
    uv_mutex_t lock; /* guards the rest */
    size_t next;
    size_t first_failed;
    struct err *err;
};

static void take_steps(void *context)
{
    struct step_queue *queue = context;
    struct err err;

    uv_mutex_lock(&queue->lock);
    while (queue->next < queue->nsteps && queue->first_failed == NO_STEP) {
        size_t index = queue->next++;

        uv_mutex_unlock(&queue->lock);
        int rc = queue->step(queue->context, index, &err);
        uv_mutex_lock(&queue->lock);

        if (rc < 0 && index < queue->first_failed) {
            queue->first_failed = index;
            *queue->err = err;
        }
    }
    uv_mutex_unlock(&queue->lock);
}

int parallel_run(size_t nsteps, int (*step)(void *context, size_t index, struct err *err),
                 void *context, struct err *err)
{
    struct step_queue queue = {
        .step = step, .context = context, .nsteps = nsteps, .first_failed = NO_STEP, .err = err};
    uv_thread_t threads[MAX_THREADS];
    size_t ncores = uv_available_parallelism(), nstarted = 0;

    if (uv_mutex_init(&queue.lock) < 0)
        alloc_fail();
    /* This thread works too, so one that cannot be started costs only time. */
    while (nstarted + 1 < MIN(ncores, MAX_THREADS) &&
           uv_thread_create(&threads[nstarted], take_steps, &queue) == 0)
        nstarted++;
    take_steps(&queue);
    while (nstarted)
        uv_thread_join(&threads[--nstarted]);
    uv_mutex_destroy(&queue.lock);
    return queue.first_failed == NO_STEP ? 0 : -1;
}
