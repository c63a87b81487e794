/* The steps of trends_make() and trends_write(). */
#ifndef CORE_FLEET_TRENDS_PARTS_H
#define CORE_FLEET_TRENDS_PARTS_H

#include "core/fleet/trends/trends.h"
#include "core/table/writer.h"

/* The time over which costs are summed, and an improvement is shown. */
#define RECENT_MS (30 * DAY_MS)

#define TREND_STEADY "steady"
#define TREND_FASTER "faster"
#define TREND_RETIRED "retired"
#define TREND_YOUNG "too little history"

/* One job while it is judged. */
struct trial {
    struct trends *trends;
    const struct job_history *job;
    struct schedule schedule;
    struct job_trend *row;
    struct fit *fit;
};

/* The row has the job's cells and those of `since`. It is valid until the next alert is added. */
struct alert *alert_add(const struct trial *trial, enum alert_kind kind,
                        const struct trend_run *since);
void alert_set_figures(struct alert *alert, const char *unit, int64_t baseline, int64_t latest);

/* failing, no_output and missing. */
void judge_outcomes(const struct trial *trial);
/* The other alerts, the row's trend and usual time, and the runs' bands. */
int judge_times(const struct trial *trial, struct err *err);

/* A change within the fit's points: those from `first_before` show the time before it, those from
 * `first_after` the time after it, and from `first_shown` on it is at its full size. */
struct change {
    size_t first_before, first_after, first_shown;
};

/* Sets the alert's cause and its pair of runs, and appends sentences on why, and on the settings
 * that changed. */
int explain_change(const struct trial *trial, struct change change, struct alert *alert,
                   struct buf *evidence, struct err *err);

/* The cells of the rows that need no judgement. It also sorts the jobs. */
int jobs_add_figures(struct trends *trends, struct err *err);

int usage_add_rows(const struct trends *trends, SINK(day_usage) out, struct err *err);
int metrics_write(const struct trends *trends, const char *directory, struct err *err);

#endif
