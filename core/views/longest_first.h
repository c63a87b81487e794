/* Orders rows as upstream does where it puts the longest first. */
#ifndef CORE_VIEWS_LONGEST_FIRST_H
#define CORE_VIEWS_LONGEST_FIRST_H

#include "core/base/number.h"

struct ranked {
    int64_t duration_ms;
    int64_t weight; /* decides between equal durations, the largest first */
    const void *item;
    const void *owner; /* for rows that are a pair of things */
    size_t arrival;    /* set by longest_first_sort */
};

typedef VEC(struct ranked) ranked_list;

/* Longest first, and an unknown duration last. Ties keep the order in which they were added. */
void longest_first_sort(ranked_list *rows);

#endif
