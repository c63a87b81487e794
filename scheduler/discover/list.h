/* A .txt file that lists logs, one to a line. */
#ifndef SCHEDULER_DISCOVER_LIST_H
#define SCHEDULER_DISCOVER_LIST_H

#include "core/base/file.h"
#include "core/input/stream.h"

/* Takes over `stored`, and appends its entries. 1, or 0 if it is an event log after all, or -1. */
int list_read(struct stream *stored, name_list *entries, struct err *err);

/* A relative entry counts from the working directory, as on the command line; if nothing is there,
 * from the list's own directory. The caller frees the result. */
char *list_resolve(const char *entry, const char *list_path);

#endif
