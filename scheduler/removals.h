/* Removing a replaced folder can take longer than making the new one, since each file may wait for
 * the disk or the file server. So other threads do it, while the scheduler keeps the workers fed.
 * They are not libuv's own, because it aborts if it cannot start those. */
#ifndef SCHEDULER_REMOVALS_H
#define SCHEDULER_REMOVALS_H

#include <pthread.h>
#include <stdbool.h>

#include "core/base/err.h"

/* Bounds the disk space that discarded folders hold, and the wait for them after a signal. */
#define MAX_PENDING_REMOVALS 8

struct removal {
    char *path; /* NULL when idle */
    pthread_t thread;
    bool has_thread;
    int rc;
    struct err err;
};

/* Zeroed means idle. It must not move until it is finished. */
struct removals {
    struct removal ring[MAX_PENDING_REMOVALS];
    size_t count;
};

/* Starts to remove `path`, after waiting for room. A failure is that of an earlier removal. */
int removals_add(struct removals *removals, const char *path, struct err *err);
/* Waits for all of them. */
int removals_finish(struct removals *removals, struct err *err);

#endif
