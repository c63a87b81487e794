/* The text report's view of a finished CSV file: its first rows, with long cells cut. */
#ifndef SCHEDULER_MERGE_COMBINE_EXCERPT_H
#define SCHEDULER_MERGE_COMBINE_EXCERPT_H

#include "core/table/text.h"
#include "scheduler/merge/combine/report.h"

/* A table with a column for each application is shown only for this many. */
#define EXCERPT_MAX_APP_COLUMNS 8
#define EXCERPT_MAX_CHARACTERS 160

struct excerpt {
    const char *name; /* the file's, without ".csv" */
    const char *title;
    size_t nrows;
    const char *const *only_columns; /* NULL-terminated; NULL shows them all */
};

int excerpt_add(const struct report *report, struct excerpt excerpt, struct buf *text,
                struct err *err);

#endif
