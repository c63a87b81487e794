/* A priority queue of indexes, the least key first.
 *
 * It is a tournament tree: a change walks from one leaf to the root along addresses that no
 * comparison decides. A node holds the winning key
 * with its leaf's number in the lowest bits, so keys that differ only in those count as equal. */
#ifndef CORE_ADVICE_REPLAY_QUEUE_H
#define CORE_ADVICE_REPLAY_QUEUE_H

#include <stdint.h>
#include <string.h>

#include "core/base/alloc.h"

#define QUEUE_EMPTY_NODE UINT64_MAX

struct queue_entry {
    double key;
    size_t index;
};

/* Zeroed means empty. */
struct queue {
    size_t len, nleaves;         /* `nleaves` is a power of two */
    uint64_t *nodes;             /* the root is 1, and the leaves start at `nleaves` */
    struct queue_entry *entries; /* by leaf */
    size_t *leaves;              /* from `len` on, the free ones */
    size_t stale_node;           /* a popped leaf that is still in the tree, or 0 */
};

void queue_grow(struct queue *queue);
void queue_release(struct queue *queue);

static inline void queue_set_leaf(struct queue *queue, size_t node, uint64_t value)
{
    uint64_t *nodes = queue->nodes;

    for (; node > 1; node /= 2) {
        nodes[node] = value;
        value = MIN(value, nodes[node ^ 1]);
    }
    nodes[1] = value;
    queue->stale_node = 0;
}

/* Integers in the order of the keys. */
static inline uint64_t queue_rank(const struct queue *queue, size_t leaf)
{
    uint64_t bits;

    memcpy(&bits, &queue->entries[leaf].key, sizeof bits);
    bits ^= -(bits >> 63) | UINT64_C(1) << 63;
    return (bits & ~(uint64_t)(queue->nleaves - 1)) | leaf;
}

/* It takes the leaf that was popped last, so a pop and a push walk the tree once between them. */
static inline void queue_push(struct queue *queue, double key, size_t index)
{
    if (queue->len == queue->nleaves)
        queue_grow(queue);

    size_t leaf = queue->leaves[queue->len++];

    queue->entries[leaf] = (struct queue_entry){key, index};
    queue_set_leaf(queue, queue->nleaves + leaf, queue_rank(queue, leaf));
}

/* For the rest the queue must not be empty. */
static inline const struct queue_entry *queue_first(struct queue *queue)
{
    if (queue->stale_node)
        queue_set_leaf(queue, queue->stale_node, QUEUE_EMPTY_NODE);
    return &queue->entries[queue->nodes[1] & (queue->nleaves - 1)];
}

/* A pop and a push of the same index. */
static inline void queue_postpone_first(struct queue *queue, double key)
{
    size_t leaf = (size_t)(queue_first(queue) - queue->entries);

    queue->entries[leaf].key = key;
    queue_set_leaf(queue, queue->nleaves + leaf, queue_rank(queue, leaf));
}

static inline struct queue_entry queue_pop(struct queue *queue)
{
    const struct queue_entry *first = queue_first(queue);
    size_t leaf = (size_t)(first - queue->entries);

    queue->leaves[--queue->len] = leaf;
    queue->stale_node = queue->nleaves + leaf;
    return *first;
}

#endif
