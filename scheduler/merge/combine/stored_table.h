/* One table of one application's folder, in today's columns whichever release or options wrote it.
 * A missing file is an empty table. A damaged one is an error that names it. */
#ifndef SCHEDULER_MERGE_COMBINE_STORED_TABLE_H
#define SCHEDULER_MERGE_COMBINE_STORED_TABLE_H

#include "core/folder/folder.h"

/* Calls `visit` with each row as a CSV record, without appIndex and with its line end. Formulas are
 * guarded unless `raw_csv`. The record lasts for the call. */
int stored_table_read_records(const struct table_def *table, const struct app_folder *app,
                              bool raw_csv, void (*visit)(void *context, struct str record),
                              void *context, struct err *err);

#endif
