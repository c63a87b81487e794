#include "core/views/own_tables.h"

#define DEFINE_VIEW(list, row, COLUMNS, heading, sentence) \
    static void list##_rows(const struct profile *profile, SINK(row) out) \
    { \
        for (size_t i = 0; i < profile->facts->list.len; i++) \
            table_add(out, &profile->facts->list.items[i]); \
    } \
    VIEW_OF_TABLE(list, row);

FACT_TABLES(DEFINE_VIEW)
