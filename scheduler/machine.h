/* What this process may use of the machine: its processors, and the limits of its control group and
 * of those above it, in version 1 or 2. */
#ifndef SCHEDULER_MACHINE_H
#define SCHEDULER_MACHINE_H

#include <stddef.h>
#include <stdint.h>

struct machine {
    size_t cores;         /* at least 1; a fraction of a quota counts as a core */
    int64_t memory_bytes; /* 0 if no group limits it */
};

/* `root` is "", or a folder that stands in for "/" with its proc/ and sys/. */
struct machine machine_probe(const char *root);

/* As many workers as there are cores, unless the memory is too small for so many. */
size_t machine_workers(const struct machine *machine);
/* What each of `workers` may use, leaving some for the scheduler. 0 is no limit. */
int64_t machine_memory_share(const struct machine *machine, size_t workers);

#endif
