/* Plays a script on a number of cores, as Spark's scheduler would: a free slot goes to the pool
 * that runs the fewest tasks, there to the earliest job, and there to the next task of its first
 * stage. */
#ifndef CORE_ADVICE_REPLAY_REPLAY_H
#define CORE_ADVICE_REPLAY_REPLAY_H

#include "core/advice/replay/script.h"

/* More than any stage can use. */
#define UNLIMITED_CORES (INT64_C(1) << 40)

struct replay {
    bool ended; /* false if the cores run no task, or the log's times contradict one another */
    double duration_ms;
    double core_ms, task_ms; /* held; and of the slots, used */
    int64_t peak_tasks;      /* at once */
};

/* What became of a step. */
struct played_step {
    double begin_ms, end_ms;
    double starved_ms; /* a stage's first task waited this long for a slot */
    size_t cause;      /* the last of the steps that it waited for */
};

/* `played` is NULL, or has room for each step. */
struct replay replay_on(const struct script *script, int64_t cores, struct played_step *played);

#endif
