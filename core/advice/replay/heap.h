/* A priority queue of indexes, the least key first. Zeroed means empty; VEC_RELEASE releases it. */
#ifndef CORE_ADVICE_REPLAY_HEAP_H
#define CORE_ADVICE_REPLAY_HEAP_H

#include "core/base/alloc.h"

struct heap_entry {
    double key;
    size_t index;
};

typedef VEC(struct heap_entry) index_heap;

static inline void heap_lift(struct heap_entry *items, size_t hole, struct heap_entry entry)
{
    for (; hole && entry.key < items[(hole - 1) / 2].key; hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = entry;
}

static inline void heap_push(index_heap *heap, double key, size_t index)
{
    VEC_RESERVE(*heap, heap->len + 1);
    heap_lift(heap->items, heap->len++, (struct heap_entry){key, index});
}

/* The heap must not be empty. The hole sinks all the way, which takes no branch on the keys. */
static inline struct heap_entry heap_pop(index_heap *heap)
{
    struct heap_entry *items = heap->items, least = items[0];
    size_t len = --heap->len, hole = 0;

    for (size_t child = 1; child < len; hole = child, child = 2 * hole + 1) {
        child += items[child + 1].key < items[child].key;
        if (child == len)
            break;
        items[hole] = items[child];
    }
    heap_lift(items, hole, items[len]);
    return least;
}

#endif
