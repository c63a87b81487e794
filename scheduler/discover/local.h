/* Logs on mounted file systems. A log's address is its real path, however it was reached. */
#ifndef SCHEDULER_DISCOVER_LOCAL_H
#define SCHEDULER_DISCOVER_LOCAL_H

#include "scheduler/discover/search.h"

/* The rest of a file: URI; anything else as it is. */
const char *local_without_scheme(const char *input);
/* The path that a path or a file: URI means, which the caller frees. NULL for any other address. */
char *local_path(const char *input);
/* `path` is a file, a directory, a glob, or "-". */
void local_search(struct search *search, const char *path);

#endif
