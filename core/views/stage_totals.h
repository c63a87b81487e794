/* Task totals as upstream's tables count them. Unlike in sparkprof's own tables, a stage counts for
 * every job that lists it, and nanoseconds are cut to whole milliseconds stage attempt by attempt.
 */
#ifndef CORE_VIEWS_STAGE_TOTALS_H
#define CORE_VIEWS_STAGE_TOTALS_H

#include "core/model/app.h"

struct task_totals stage_task_totals(const struct app *app, const struct stage *stage);
struct task_totals job_task_totals(const struct app *app, const struct job *job);
struct task_totals query_task_totals(const struct app *app, const struct query *query);

/* CPU time as a share of run time, at most 100. */
struct decimal cpu_percent(const struct task_totals *totals);

int64_t attempt_duration_ms(const struct stage_attempt *attempt);
/* The sum over its attempts; NO_VALUE if none has completed. */
int64_t stage_duration_ms(const struct stage *stage);

#endif
