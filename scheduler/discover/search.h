/* The search for the logs of one input, as the files of scheduler/discover/ share it. */
#ifndef SCHEDULER_DISCOVER_SEARCH_H
#define SCHEDULER_DISCOVER_SEARCH_H

#include "core/input/layout.h"
#include "scheduler/discover.h"

#define WILDCARDS "*?[{"

struct search {
    const struct discovery *how;
    file_list files; /* found, and not yet grouped into logs */
    log_list logs;
};

/* Records, as a log with a problem, that the place called `name` cannot be read. */
void search_fail(struct search *search, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Turns `files` into logs, looking into those that are named as zips. */
void search_group(struct search *search);
/* The same, for the files below the directory `name`. Without recursion, only the logs that are the
 * directory or directly in it are kept. */
void search_group_directory(struct search *search, const char *name);
/* Adds the logs in a file that the user named, and empties `file`. */
void search_add_named(struct search *search, struct listed_file *file, bool is_zip);

/* How many levels of directories to list: without recursion, a child may still be a rolling log. */
int search_depth(const struct search *search);
bool file_starts_as_zip(const struct listed_file *file);
bool name_has_suffix(const char *name, const char *suffix); /* in either case */
bool name_has_wildcard(const char *name);
/* fnmatch(), with "{a,b}" too. */
bool name_matches(const char *name, const char *pattern, int flags);

#endif
