#ifndef SCHEDULER_MERGE_COMBINE_FLEET_TABLES_H
#define SCHEDULER_MERGE_COMBINE_FLEET_TABLES_H

#include "scheduler/merge/combine/report.h"

/* Writes fleet_summary.csv and user_summary.csv, and appends their part of the text report. */
int fleet_write(const struct report *report, struct buf *text, struct err *err);

#endif
