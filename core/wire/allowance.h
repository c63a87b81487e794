/* How many threads each busy worker may use. It is one word of memory that the scheduler shares
 * with its workers, so that one in the middle of a long log sees at once when cores fall idle. */
#ifndef CORE_WIRE_ALLOWANCE_H
#define CORE_WIRE_ALLOWANCE_H

#include <stdatomic.h>

#include "core/base/err.h"

/* Where a worker finds it. */
#define ALLOWANCE_FD 4

struct allowance {
    int fd;
    atomic_size_t *threads;
};

/* For the scheduler. After a failure there is nothing to release. */
int allowance_init(struct allowance *allowance, struct err *err);
void allowance_release(struct allowance *allowance);

/* For a worker: has threads_allowed() follow it from now on. Failing that, it stays at 1. */
void allowance_follow(void);

#endif
