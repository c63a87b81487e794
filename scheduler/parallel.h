/* Many requests to a store at once, for work that mostly waits. */
#ifndef SCHEDULER_PARALLEL_H
#define SCHEDULER_PARALLEL_H

#include <stddef.h>

/* Calls `work` for each index below `count`, in any order and from any thread, and returns when all
 * are done. Calls may nest; together they use a fixed number of threads. */
void parallel_each(size_t count, void (*work)(void *context, size_t index), void *context);

#endif
