/* Which of the discovered logs a run is about. */
#ifndef SCHEDULER_FILTER_H
#define SCHEDULER_FILTER_H

#include "core/input/log.h"

/* The `count` newest or oldest, by the time of the last change; a count of 0 is all. */
struct age_filter {
    int64_t count;
    bool oldest;
};

/* `index` is from 1; a count of 0 is no sharding. */
struct shard {
    int64_t index, count;
};

struct filters {
    const char *name_part; /* or NULL */
    struct age_filter by_age;
    struct shard shard;
    int64_t started_since_ms; /* or NO_VALUE; it takes the log's head, so the workers apply it */
};

typedef VEC(const struct log *) log_refs;

/* A log with a problem passes every filter but the shard, so that a mistyped path is reported.
 * `spare` gets the logs that only the age filter left out, the next in line first: they stand in
 * for chosen files that turn out to be no event logs. A shard has none, since it cannot know what
 * the other shards found. */
void filter_logs(const struct filters *filters, const log_list *logs, log_refs *chosen,
                 log_refs *spare);

#endif
