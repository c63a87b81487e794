/* The rows of diff/ for one pair of applications. */
#ifndef CORE_FLEET_DIFF_ROWS_H
#define CORE_FLEET_DIFF_ROWS_H

#include "core/fleet/diff/summary.h"
#include "core/fleet/jobs/runs.h"

/* In the order of diff_tables. */
enum { DIFF_APPS, DIFF_QUERIES, DIFF_STAGES, DIFF_OPERATORS, DIFF_CONFIG, NDIFF_TABLES };

struct diff_output {
    const struct diff_options *options;
    struct table_writer tables[NDIFF_TABLES];
    struct diff_summary summary;
    bool regressed;
};

/* NULL is a missing side. */
struct folder_pair {
    const struct app_folder *base, *current;
    const char *match;
};

int diff_add_pair(struct diff_output *out, const struct folder_pair *runs, struct err *err);
/* Only the cause that app_deltas.csv would give for a slower `current`, with its evidence. */
int diff_explain(const struct app_folder *base, const struct app_folder *current, enum cause *cause,
                 struct buf *evidence, struct err *err);

#endif
