/* The tables of trends/. */
#ifndef CORE_FLEET_TRENDS_TABLES_H
#define CORE_FLEET_TRENDS_TABLES_H

#include "core/table/table.h"

/* clang-format off */
#define ALERT_COLUMNS(X) \
    X(TEXT, kind, "alert", "text", "failing, no_output, missing, slower, creeping, costlier or spike") \
    X(TEXT, job, "job", "text", "The job") \
    X(TEXT, name, "appName", "text", "The name of its latest run") \
    X(TEXT, latest_id, "latestAppId", "id", "Its latest run") \
    X(TEXT, since_id, "sinceAppId", "id", "The first run that shows the problem; for missing, the last that came") \
    X(INT, since_ms, "sinceTime", "epoch ms", "When that run started; for missing, when the first was due") \
    X(INT, runs, "runs", "count", "Runs that show it, or that were missed") \
    X(INT, baseline, "baseline", "see unit", "What was usual before") \
    X(INT, latest, "latest", "see unit", "What it is now") \
    X(DECIMAL, change_percent, "changePercent", "percent", "From the one to the other") \
    X(TEXT, cause, "cause", "text", "For a change in time, the cause that diff finds between runs before and after it") \
    X(TEXT, evidence, "evidence", "text", "What was seen, with the numbers and the settings that changed") \
    X(TEXT, unit, "unit", "text", "Of baseline and latest: ms, core ms or rows") \
    X(TEXT, owner, "owner", "text", "The owner that the job's tags name, or else its user") \
    X(TEXT, base_id, "baseAppId", "id", "A usual run from before, to hold against shownAppId") \
    X(TEXT, shown_id, "shownAppId", "id", "The run that shows the problem best")

#define JOB_TREND_COLUMNS(X) \
    X(TEXT, job, "job", "text", "The job") \
    X(TEXT, name, "appName", "text", "The name of its latest run") \
    X(TEXT, owner, "owner", "text", "The owner that its tags name, or else its user") \
    X(TEXT, schedule, "schedule", "text", "Such as daily or weekdays; empty if it keeps to none") \
    X(INT, runs, "runs", "count", "Applications in its whole history, or within --start-app-time") \
    X(INT, failures, "failures", "count", "Those whose last attempt failed") \
    X(INT, usual_ms, "usualDurationMs", "ms", "What it takes now, on an ordinary day") \
    X(INT, latest_ms, "latestDurationMs", "ms", "What its latest run took") \
    X(DECIMAL, core_hours, "coreHours", "hours", "Held in the last 30 days") \
    X(DECIMAL, cost, "cost", "money", "Of those, at --prices") \
    X(TEXT, top_finding, "topFinding", "text", "The finding with the most core time at stake over those runs") \
    X(DECIMAL, finding_hours, "findingCoreHours", "hours", "That core time") \
    X(DECIMAL, finding_cost, "findingCost", "money", "The same, at --prices") \
    X(TEXT, trend, "trend", "text", "steady, faster, slower, creeping, retired, stream or too little history") \
    X(DECIMAL, change_percent, "changePercent", "percent", "By how much it is faster, slower or creeping") \
    X(TEXT, alerts, "alerts", "list", "Its alerts") \
    X(TEXT, latest_id, "latestAppId", "id", "Its latest run") \
    X(INT, latest_start_ms, "latestTime", "epoch ms", "When that started") \
    X(TEXT, latest_outcome, "latestOutcome", "text", "succeeded, failed or unfinished") \
    X(INT, peak_cores, "peakCores", "count", "The most executor cores that it held at once") \
    X(INT, fewest_cores, "fewestCores", "count", "Fewer cores that replays of most of its recent runs find enough") \
    X(DECIMAL, hours_saved, "coreHoursSaved", "hours", "What those would have saved in the last 30 days") \
    X(DECIMAL, cost_saved, "costSaved", "money", "The same, at --prices")

#define DAY_USAGE_COLUMNS(X) \
    X(TEXT, day, "day", "text", "The day in UTC on which the applications started") \
    X(TEXT, group, "group", "text", "Their user, or what --group-by names; empty if they have none") \
    X(INT, apps, "applications", "count", "Applications, with sessions and each attempt counted") \
    X(DECIMAL, hours_held, "coreHoursHeld", "hours", "Executor cores times the time that they were held") \
    X(DECIMAL, hours_used, "coreHoursUsed", "hours", "The part that tasks used") \
    X(DECIMAL, cost, "cost", "money", "Of what was held, at --prices")

#define TABLE_READ_COLUMNS(X) \
    X(TEXT, table, "tableName", "text", "The table's name or, without one, its folder") \
    X(INT, bytes, "bytes", "bytes", "Read by all its scans") \
    X(INT, jobs, "jobs", "count", "Jobs that read it; sessions are none") \
    X(INT, runs, "runs", "count", "Applications that read it, of those that still have a folder") \
    X(INT, scans, "scans", "count", "Times that it was scanned") \
    X(TEXT, format, "format", "text", "parquet, csv, delta, iceberg, jdbc and so on") \
    X(INT, last_read_ms, "lastReadTime", "epoch ms", "When the last of those applications started")
/* clang-format on */

TABLE_ROW(alert_row, ALERT_COLUMNS);
TABLE_ROW(job_trend, JOB_TREND_COLUMNS);
TABLE_ROW(day_usage, DAY_USAGE_COLUMNS);
TABLE_ROW(table_read, TABLE_READ_COLUMNS);

extern const struct table_def alerts_table, job_trends_table, day_usage_table, table_reads_table;
/* For `sparkprof tables`. NULL ends the list. */
extern const struct table_def *const trends_tables[];

#endif
