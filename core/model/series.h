/* A packed column of integers, appended one at a time and summarised once. */
#ifndef CORE_MODEL_SERIES_H
#define CORE_MODEL_SERIES_H

#include "core/base/arena.h"
#include "core/model/packed.h"

struct stats {
    int64_t min, median, max, total; /* all 0 when `count` is 0 */
    int64_t count;
};

typedef VEC(int64_t) value_list;

/* Zeroed means empty. Many columns hold one value throughout, so the opening run of equal values
 * takes no room. */
struct series {
    int64_t first;
    uint32_t run; /* how often `first` came before any other value */
    uint32_t count;
    struct packed rest;
};

static inline void series_add(struct series *series, struct arena *arena, int64_t value)
{
    if (series->run == series->count++ && (value == series->first || !series->run)) {
        series->first = value;
        series->run++;
        return;
    }
    packed_reserve(&series->rest, arena, VARINT_MAX);
    packed_put(&series->rest, value);
}

/* Adds all of `more`, mostly without unpacking it. */
void series_append(struct series *series, struct arena *arena, const struct series *more);
/* Appends the column's values to `out`, in order. */
void series_unpack(const struct series *series, value_list *out);

/* For qsort. */
int values_ascending(const void *a, const void *b);
/* These reorder the values. The median of an even count is the mean of the middle two, rounded
 * down. */
struct stats stats_of(int64_t *values, size_t count);
/* The value that would stand at index `rank` if the values were sorted. */
int64_t select_rank(int64_t *values, size_t count, size_t rank);
/* Sorts, drops repeats, and returns how many are left. */
size_t sort_distinct(int64_t *values, size_t count);

#endif
