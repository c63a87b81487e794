#include "core/base/threads.h"

#include <signal.h>

#include "core/base/alloc.h"

#define STACK_BYTES ((size_t)1024 * 1024)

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
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setsigmask_np(&attributes, &signals);

    bool started = pthread_create(thread, &attributes, run, argument) == 0;

    pthread_attr_destroy(&attributes);
    return started;
}
