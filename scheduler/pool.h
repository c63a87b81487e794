/* Runs logs through worker processes, the largest first. A worker that dies, hangs or grows too
 * large costs one failed result, and is replaced. */
#ifndef SCHEDULER_POOL_H
#define SCHEDULER_POOL_H

#include "core/wire/wire.h"
#include "scheduler/machine.h"

struct pool_options {
    char **worker_argv; /* argv[0] is only a label: the program that runs is this one */
    size_t max_workers;
    /* Its cores are shared among the busy workers, and so is its memory if that is limited. */
    struct machine machine;
    int64_t timeout_ms;          /* for everything; 0 is no limit, here and below */
    int64_t log_timeout_ms;      /* for one log */
    int64_t worker_memory_bytes; /* resident */
    bool quiet;
};

struct pool_job {
    const struct log *log;
    void *owner;
};

struct pool_work {
    struct pool_job *jobs; /* sorted in place */
    size_t njobs;
    const char *staging_directory;
    int64_t started_since_ms;
    int64_t timeout_from_ms; /* by clock_now_ms() */
    /* Gets each result as it arrives. Whatever it leaves at `staged` is removed. Its -1 stops the
     * pool. */
    int (*on_result)(void *context, void *owner, const struct message *result, const char *staged,
                     struct err *err);
    /* Called many times a second, also while no result comes. Its -1 stops the pool too. */
    int (*on_tick)(void *context, struct err *err);
    void *context;
};

enum pool_end {
    POOL_FINISHED,
    POOL_TIMED_OUT,
    POOL_INTERRUPTED, /* see interrupt_signal() */
    POOL_FAILED,      /* by `on_result`, or no worker could be started */
};

/* No worker is left when it returns. Unless it finished, some jobs may have had no result, and
 * `err` says why. */
enum pool_end pool_run(const struct pool_options *options, const struct pool_work *work,
                       struct err *err);

#endif
