/* The replays of one run, and the search among them for a size. */
#ifndef CORE_ADVICE_REPLAY_STUDY_H
#define CORE_ADVICE_REPLAY_STUDY_H

#include "core/advice/replay/replay.h"
#include "core/views/profile.h"

struct trial {
    int64_t cores;
    struct replay replay;
};

struct study {
    struct script script;
    const struct prices *prices;
    struct core_share share;
    int64_t unit_cores;       /* the step of the answers: an executor or, locally, a task */
    double barrier_cores;     /* below these, Spark refuses one of the stages */
    double slot_cores;        /* the cores that a task takes up */
    VEC(struct trial) trials; /* no size is played twice */
};

/* The application must meet the conditions of script_build. */
void study_init(struct study *study, const struct profile *profile);
void study_release(struct study *study);

struct replay study_try(struct study *study, int64_t cores);
/* The fewest cores, up to `enough`, on which the run takes at most `limit_ms`. `task_ms` is its
 * work. */
int64_t study_fewest_within(struct study *study, double limit_ms, int64_t enough, double task_ms);
bool replay_ends_within(struct replay replay, double limit_ms);

#endif
