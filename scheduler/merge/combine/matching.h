/* compare/'s two tables of the queries and stages that are the same work in each application. */
#ifndef SCHEDULER_MERGE_COMBINE_MATCHING_H
#define SCHEDULER_MERGE_COMBINE_MATCHING_H

#include "scheduler/merge/combine/report.h"

/* Their one column stands for as many as there are applications. */
extern const struct table_def matching_queries_table, matching_stages_table;

/* Writes both tables, and appends their part of the text report. */
int matching_write(const struct report *report, struct buf *text, struct err *err);

#endif
