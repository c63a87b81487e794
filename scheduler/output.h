/* A profile directory that this process alone may write. */
#ifndef SCHEDULER_OUTPUT_H
#define SCHEDULER_OUTPUT_H

#include "core/base/err.h"

struct output {
    char *directory;
    char *staging;   /* this process's scratch directory within it */
    char *lock_path; /* NULL unless the lock is held */
    int lock_fd;
};

/* Creates the directory, locks it, and clears up after a run that was killed. Close it also after
 * a failure. */
int output_open(struct output *output, const char *directory, struct err *err);
/* Removes the scratch directory and unlocks. Safe on a zeroed value. */
void output_close(struct output *output);

/* The profile directory that `path` is or holds, which the caller frees; NULL if there is none. */
char *output_find(const char *path);

#endif
