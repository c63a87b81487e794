/* diff/: what changed between two runs, and why. */
#ifndef SCHEDULER_MERGE_DIFF_DIFF_H
#define SCHEDULER_MERGE_DIFF_DIFF_H

#include <stdio.h>

#include "core/folder/folder.h"
#include "core/table/writer.h"

#define DIFF_DIRECTORY "diff"

struct diff_options {
    /* A difference counts only if it is beyond both. */
    double noise_percent;
    int64_t noise_ms;
    double regression_percent; /* --fail-on-regression; negative if it was not given */
    struct table_style style;
};

/* Compares two settled lists or, with a NULL `base`, each job's latest run in `current` with the
 * one before. Publishes diff/ in `profile_directory`, prints the ranked summary to `terminal`
 * unless that is NULL, and tells whether anything is slower by more than `regression_percent` or,
 * given that, newly fails. */
int diff_write(const struct folder_list *base, const struct folder_list *current,
               const char *profile_directory, const struct diff_options *options, FILE *terminal,
               bool *regressed, struct err *err);

/* For `sparkprof tables`. NULL ends the list. */
extern const struct table_def *const diff_tables[];

#endif
