#include "scheduler/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#define THREADS 32

struct batch {
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
    atomic_size_t next;
};

static atomic_int nspare_threads = THREADS;

static void *help(void *context)
{
    struct batch *batch = context;

    for (size_t index; (index = batch->next++) < batch->count;)
        batch->work(batch->context, index);
    nspare_threads++;
    return NULL;
}

static bool hire(pthread_t *thread, struct batch *batch)
{
    if (nspare_threads-- > 0 && pthread_create(thread, NULL, help, batch) == 0)
        return true;
    nspare_threads++;
    return false;
}

/* Before each of its own turns, the caller hires the threads that other batches have let go. */
void parallel_each(size_t count, void (*work)(void *context, size_t index), void *context)
{
    struct batch batch = {.count = count, .work = work, .context = context};
    pthread_t threads[THREADS];
    size_t nthreads = 0;

    for (size_t index; (index = batch.next++) < count;) {
        while (nthreads < THREADS && index + 1 + nthreads < count &&
               hire(&threads[nthreads], &batch))
            nthreads++;
        work(context, index);
    }
    while (nthreads)
        pthread_join(threads[--nthreads], NULL);
}
