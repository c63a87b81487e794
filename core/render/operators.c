#include "core/render/operators.h"

const struct operator_fact *operators_of(const struct facts *facts, int64_t sql_id, size_t *count)
{
    const struct operator_fact *all = facts->operators.items;
    size_t first = 0;

    for (size_t end = facts->operators.len; first < end;) {
        size_t middle = first + (end - first) / 2;

        if (all[middle].sql_id < sql_id)
            first = middle + 1;
        else
            end = middle;
    }
    *count = 0;
    while (first + *count < facts->operators.len && all[first + *count].sql_id == sql_id)
        ++*count;
    return *count ? &all[first] : NULL;
}
