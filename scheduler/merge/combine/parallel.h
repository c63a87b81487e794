/* Independent steps, shared among a few threads. */
#ifndef SCHEDULER_MERGE_COMBINE_PARALLEL_H
#define SCHEDULER_MERGE_COMBINE_PARALLEL_H

#include "core/base/err.h"

/* Calls `step` once with each index below `nsteps`, and starts them in order. After a failure no
 * step is started, and the error is that of the first step that failed, whatever the timing. */
int parallel_run(size_t nsteps, int (*step)(void *context, size_t index, struct err *err),
                 void *context, struct err *err);

#endif
