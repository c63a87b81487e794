/* A .txt file that lists logs. */
#ifndef SCHEDULER_DISCOVER_LIST_H
#define SCHEDULER_DISCOVER_LIST_H

#include "core/base/file.h"

/* Appends the inputs that the list at `address` names. 1, or 0 if it is an event log after all, or
 * -1. A relative entry counts from the working directory, as on the command line; if nothing is
 * there, from a local list's own directory. */
int list_read(const char *address, name_list *inputs, struct err *err);

#endif
