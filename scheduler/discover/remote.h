/* Logs on servers. Each search is given an address of its kind, and may run beside others. What it
 * cannot list becomes a log with a problem. */
#ifndef SCHEDULER_DISCOVER_REMOTE_H
#define SCHEDULER_DISCOVER_REMOTE_H

#include "core/input/source.h"
#include "scheduler/discover/search.h"

/* `input` has a scheme that is not a local one. */
void remote_search(struct search *search, const char *input);
/* Whether source_open() would read `input`. */
bool remote_can_open(const char *input);

/* One for each shape of source. */
void keys_search(struct search *search, const char *input);
void tree_search(struct search *search, const char *input);
void web_search(struct search *search, const char *url);

#endif
