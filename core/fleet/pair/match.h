/* Pairs the items of two lists by keys, in rounds that go from strict keys to loose ones. */
#ifndef CORE_FLEET_PAIR_MATCH_H
#define CORE_FLEET_PAIR_MATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum side { SIDE_BASE, SIDE_NEW, NSIDES };

#define NO_PARTNER SIZE_MAX
/* The key of an item that sits a round out. */
#define NO_KEY UINT64_C(0)

struct matching {
    size_t count[NSIDES];
    size_t *partner[NSIDES];
    const char **how; /* for each new item, the label of the round that paired it */
    size_t npairs;
};

struct match_round {
    const char *how;
    uint64_t (*key)(const void *context, enum side side, size_t index);
    /* A further test of two items with equal keys; may be NULL. */
    bool (*accepts)(const void *context, size_t base, size_t current);
    /* Tells items of one key apart where their number does not; may be NULL. */
    bool (*trait)(const void *context, enum side side, size_t index);
    bool unique_only; /* pair only by a key that one free item on each side has */
};

void matching_init(struct matching *matching, size_t nbase, size_t nnew);
/* Pairs free items whose keys are equal. Several with one key pair in order; if the sides have
 * different numbers of them, those with the same trait go first, and then those that follow the
 * same pair, so that one insertion does not shift all that come after it. */
void matching_run(struct matching *matching, const struct match_round *round, const void *context);
void matching_link(struct matching *matching, size_t base, size_t current, const char *how);
void matching_release(struct matching *matching);

static inline bool matching_is_free(const struct matching *matching, enum side side, size_t index)
{
    return matching->partner[side][index] == NO_PARTNER;
}

/* The same number for both items of a pair, or NO_PARTNER. */
static inline size_t matching_pair_id(const struct matching *matching, enum side side, size_t index)
{
    if (side == SIDE_BASE || matching_is_free(matching, side, index))
        return matching->partner[side][index];
    return index;
}

/* Start zeroed. Visits each new item with its partner, and then the base items that have none. */
struct match_cursor {
    size_t position;
    size_t index[NSIDES]; /* NO_PARTNER for a missing side */
    const char *how;
};

#define ITEM_OR_NULL(items, index) ((index) == NO_PARTNER ? NULL : &(items)[index])

bool matching_next(const struct matching *matching, struct match_cursor *cursor);

#endif
