#include "core/advice/replay/queue.h"

/* Every leaf is in use when it is called. */
void queue_grow(struct queue *queue)
{
    size_t nleaves = queue->nleaves = MAX(2 * queue->nleaves, 1);

    queue->nodes = xrealloc(queue->nodes, nleaves, 2 * sizeof *queue->nodes);
    queue->entries = xrealloc(queue->entries, nleaves, sizeof *queue->entries);
    queue->leaves = xrealloc(queue->leaves, nleaves, sizeof *queue->leaves);
    for (size_t leaf = 0; leaf < nleaves; leaf++) {
        queue->nodes[nleaves + leaf] =
            leaf < queue->len ? queue_rank(queue, leaf) : QUEUE_EMPTY_NODE;
        queue->leaves[leaf] = leaf;
    }
    for (size_t node = nleaves; --node > 0;)
        queue->nodes[node] = MIN(queue->nodes[2 * node], queue->nodes[2 * node + 1]);
}

void queue_release(struct queue *queue)
{
    free(queue->nodes);
    free(queue->entries);
    free(queue->leaves);
    *queue = (struct queue){0};
}
