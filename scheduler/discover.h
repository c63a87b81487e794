/* From what the user typed to a list of logs. */
#ifndef SCHEDULER_DISCOVER_H
#define SCHEDULER_DISCOVER_H

#include "core/input/log.h"

struct discovery {
    bool recursive;
    const char *skip_directory; /* the run's own output, which is never searched; or NULL */
    /* Whether an earlier run read the file at `address` as one log. Then it is not opened to see
     * whether it is a zip. May be NULL. */
    bool (*is_known)(void *context, const char *address);
    void *context;
};

/* Appends the logs of each input in turn, sorted by address within an input; a log that is reached
 * twice is listed once. It cannot fail: an input that cannot be listed, or that holds nothing,
 * becomes a `named` log with a `problem`. One that is not `named` is known to be no event log. */
void discover_logs(const struct discovery *how, char *const *inputs, size_t ninputs,
                   log_list *logs);

#endif
