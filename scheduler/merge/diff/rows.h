/* The rows of diff/ for one pair of applications. */
#ifndef SCHEDULER_MERGE_DIFF_ROWS_H
#define SCHEDULER_MERGE_DIFF_ROWS_H

#include "scheduler/merge/diff/runs.h"
#include "scheduler/merge/diff/summary.h"

/* In the order of diff_tables. */
enum { DIFF_APPS, DIFF_QUERIES, DIFF_STAGES, DIFF_OPERATORS, DIFF_CONFIG, NDIFF_TABLES };

struct diff_output {
    const struct diff_options *options;
    struct table_writer tables[NDIFF_TABLES];
    struct diff_summary summary;
    bool regressed;
};

int diff_add_pair(struct diff_output *out, const struct run_pair *runs, struct err *err);

#endif
