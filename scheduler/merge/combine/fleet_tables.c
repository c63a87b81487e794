#include "scheduler/merge/combine/fleet_tables.h"

#include "core/fleet/totals.h"
#include "scheduler/merge/combine/excerpt.h"

static void open_table(struct table_writer *out, const struct report *report,
                       const struct table_def *table)
{
    table_writer_open(out, table, report->directory, OUTFILE_STAGED,
                      (struct table_style){.raw_csv = report->style.raw_csv}, NULL);
}

static int close_table(struct table_writer *out, const struct report *report, struct buf *text,
                       struct err *err)
{
    static const char *const shown[] = {
        APP_INDEX_COLUMN, "appId",         "appName",          "user",
        "queue",          "outcome",       "applications",     "failedApplications",
        "durationMs",     "failedTasks",   "topFinding",       "gcPercent",
        "coreHoursHeld",  "coreHoursUsed", "coreHoursAtStake", NULL,
    };
    struct excerpt excerpt = {out->table->name, out->table->title, out->nrows, shown};

    return table_writer_close(out, err) < 0 ? -1 : excerpt_add(report, excerpt, text, err);
}

int fleet_write(const struct report *report, struct buf *text, struct err *err)
{
    struct table_writer out;
    user_list users = {0};

    fleet_sum_users(report->apps, report->napps, &users);
    open_table(&out, report, &user_summary_table);
    VEC_EACH (user, users)
        table_add(SINK_OF(&out, user_row), user);
    VEC_RELEASE(users);
    if (close_table(&out, report, text, err) < 0)
        return -1;

    open_table(&out, report, &fleet_summary_table);
    for (size_t i = 0; i < report->napps; i++) {
        struct fleet_row row = fleet_row_of(&report->apps[i], i + 1);

        table_add(SINK_OF(&out, fleet_row), &row);
    }
    return close_table(&out, report, text, err);
}
