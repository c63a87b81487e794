#include "core/views/longest_first.h"

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *left = a, *right = b;

    if (left->duration_ms != right->duration_ms)
        return COMPARE(right->duration_ms, left->duration_ms);
    if (left->weight != right->weight)
        return COMPARE(right->weight, left->weight);
    return COMPARE(left->arrival, right->arrival);
}

void longest_first_sort(ranked_list *rows)
{
    for (size_t i = 0; i < rows->len; i++)
        rows->items[i].arrival = i;
    VEC_SORT(*rows, compare_ranked);
}
