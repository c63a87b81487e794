/* The files of a report that are the applications' own, one after another. */
#ifndef SCHEDULER_MERGE_COMBINE_STACK_H
#define SCHEDULER_MERGE_COMBINE_STACK_H

#include "scheduler/merge/combine/report.h"

/* Writes the table with a leading appIndex, unless it has no rows. */
int stack_table(const struct report *report, const struct table_def *table, size_t *nrows,
                struct err *err);
/* spark_rapids_build_info.json: an array with one object for each application. */
int stack_build_info(const struct report *report, struct err *err);

/* Starts a CSV file whose rows are those of `table` after an appIndex. */
void stack_open(struct outfile *out, const struct report *report, const struct table_def *table);
/* Keeps the file only if `rc`, the result of filling it, is 0 and it has rows. */
int stack_close(struct outfile *out, size_t nrows, int rc, struct err *err);

#endif
