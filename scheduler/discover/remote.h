/* Logs on servers. */
#ifndef SCHEDULER_DISCOVER_REMOTE_H
#define SCHEDULER_DISCOVER_REMOTE_H

#include "scheduler/discover/search.h"

/* `input` has a scheme other than file:. */
void remote_search(struct search *search, const char *input);

/* For a webhdfs: or swebhdfs: address. What it cannot list becomes a log with a problem. */
void hdfs_search(struct search *search, const char *input);
/* Whether `input` is an address of a kind that source_open() reads. */
bool remote_can_open(const char *input);

#endif
