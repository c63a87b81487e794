/* What a scan's table is called, so that every scan of it gets one name. */
#ifndef CORE_FACTS_TABLE_NAME_H
#define CORE_FACTS_TABLE_NAME_H

#include "core/facts/scan_text.h"

/* The paths in a file index, like "InMemoryFileIndex(2 paths)[a, b]", or else all of it. */
struct str scan_paths(const struct data_source *source);
/* The catalog's name for the table or, without one, the folder that holds its partitions. A slice
 * of the scan's own texts; NOT_FOUND if they do not tell. */
struct str scan_table_name(const struct plan_scan *scan, const struct data_source *source);
/* The format of the table, where that is more than the format of its files. Else NULL. */
const char *scan_table_format(const struct plan_scan *scan, const struct data_source *source);

#endif
