#include "core/base/threads.h"

#include <signal.h>
#include <stdint.h>

/* Plans are walked by recursion. Only the pages that are used count. */
#define STACK_BYTES ((size_t)32 * 1024 * 1024)
#define NO_STEP SIZE_MAX

static const atomic_size_t *followed;

size_t threads_allowed(void)
{
    size_t allowed = followed ? atomic_load_explicit(followed, memory_order_relaxed) : 1;

    return MIN(MAX(allowed, 1), THREAD_LIMIT);
}

void threads_follow(const atomic_size_t *allowed)
{
    followed = allowed;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    sigset_t signals;

    sigfillset(&signals);
    sigdelset(&signals, SIGPROF); /* it is for whichever thread runs; see spill.c */
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setsigmask_np(&attributes, &signals);

    bool started = pthread_create(thread, &attributes, run, argument) == 0;

    pthread_attr_destroy(&attributes);
    return started;
}

struct step_queue {
    int (*step)(void *context, size_t index, struct err *err);
    void *context;
    size_t nsteps;
    pthread_mutex_t lock; /* of what follows */
    size_t next, first_failed;
    struct err *err;
};

__attribute__((noinline)) static void *take_steps(void *context)
{
    struct step_queue *queue = context;
    struct err err;

    pthread_mutex_lock(&queue->lock);
    while (queue->next < queue->nsteps && queue->first_failed == NO_STEP) {
        size_t index = queue->next++;

        pthread_mutex_unlock(&queue->lock);
        int rc = queue->step(queue->context, index, &err);
        pthread_mutex_lock(&queue->lock);

        if (rc < 0 && index < queue->first_failed) {
            queue->first_failed = index;
            *queue->err = err;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

int threads_run(size_t nsteps, int (*step)(void *context, size_t index, struct err *err),
                void *context, struct err *err)
{
    struct step_queue queue = {step, context, nsteps, PTHREAD_MUTEX_INITIALIZER, 0, NO_STEP, err};
    pthread_t threads[THREAD_LIMIT];
    size_t allowed = threads_allowed(), nstarted = 0;

    while (nstarted + 1 < MIN(allowed, nsteps) &&
           thread_start(&threads[nstarted], take_steps, &queue))
        nstarted++;
    take_steps(&queue);
    while (nstarted)
        pthread_join(threads[--nstarted], NULL);
    pthread_mutex_destroy(&queue.lock);
    return queue.first_failed == NO_STEP ? 0 : -1;
}
