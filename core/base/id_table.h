/* A map to pointers for ids that come in long runs, as Spark's counters give them out. It takes
 * 8 bytes for each id of a run, and neighbours share a cache line. Zeroed means empty. */
#ifndef CORE_BASE_ID_TABLE_H
#define CORE_BASE_ID_TABLE_H

#include "core/base/arena.h"
#include "core/base/map.h"

#define ID_TABLE_PAGE 64

struct id_table {
    struct id_map pages;
};

/* NULL if the id is not there. */
static inline void *id_table_get(const struct id_table *table, int64_t id)
{
    void **page = id_map_get(&table->pages, (int64_t)((uint64_t)id / ID_TABLE_PAGE));

    return page ? page[(uint64_t)id % ID_TABLE_PAGE] : NULL;
}

/* Adds or replaces. The pages are made in `arena`. */
static inline void id_table_put(struct id_table *table, struct arena *arena, int64_t id,
                                void *value)
{
    int64_t number = (int64_t)((uint64_t)id / ID_TABLE_PAGE);
    void **page = id_map_get(&table->pages, number);

    if (!page)
        id_map_put(&table->pages, number, page = ARENA_NEW(arena, void *, ID_TABLE_PAGE));
    page[(uint64_t)id % ID_TABLE_PAGE] = value;
}

static inline void id_table_release(struct id_table *table)
{
    id_map_release(&table->pages);
}

#endif
