#include "core/fleet/trends/tables.h"

TABLE_DEFINE(alerts_table, alert_row, ALERT_COLUMNS, .name = "alerts", .title = "Alerts",
             .about = "A job that needs someone. The worst comes first.");
TABLE_DEFINE(job_trends_table, job_trend, JOB_TREND_COLUMNS, .name = "jobs", .title = "Jobs",
             .about = "One job. The one whose findings cost the most comes first.");
TABLE_DEFINE(day_usage_table, day_usage, DAY_USAGE_COLUMNS, .name = "usage", .title = "Usage",
             .about = "What one group held and used on one day.");
TABLE_DEFINE(table_reads_table, table_read, TABLE_READ_COLUMNS, .name = "tables", .title = "Tables",
             .about = "One table or path that was read. The most read comes first.");

const struct table_def *const trends_tables[] = {&alerts_table, &job_trends_table, &day_usage_table,
                                                 &table_reads_table, NULL};
