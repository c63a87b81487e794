/* The chain of stages and waits that decides a run's time when it has all the cores it can use. */
#ifndef CORE_ADVICE_REPLAY_CRITICAL_PATH_H
#define CORE_ADVICE_REPLAY_CRITICAL_PATH_H

#include "core/table/table.h"

struct played_step;
struct script;

/* clang-format off */
#define PATH_COLUMNS(X) \
    X(TEXT, kind, "kind", "text", "stage, driver (its own work) or executors (the wait for the first)") \
    X(INT, stage_id, "stageId", "id", "The stage; for a wait, the one that follows it") \
    X(INT, attempt, "attemptId", "id", "That stage's attempt, from 0") \
    X(INT, job_id, "jobID", "id", "The job that it ran for") \
    X(INT, sql_id, "sqlID", "id", "That job's SQL execution") \
    X(INT, start_ms, "startTime", "epoch ms", "When this part began in the real run") \
    X(INT, end_ms, "endTime", "epoch ms", "When it ended in the real run") \
    X(INT, shortest_ms, "shortestMs", "ms", "Its time on any number of cores")
/* clang-format on */

TABLE_ROW(path_part, PATH_COLUMNS);
typedef VEC(struct path_part) path_list;

/* `played` is from a replay that ended. The parts are in order, and add up to its duration. */
path_list critical_path_of(const struct script *script, const struct played_step *played);

#endif
