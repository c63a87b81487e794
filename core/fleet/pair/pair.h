/* Which queries, stages and operators of two applications are the same ones, whatever their ids.
 *
 * Everything of both sides is in exactly one pair; `base` or `current` is NULL where it has no
 * partner. Pairs follow the current side's ids, and then come those of the base alone. */
#ifndef CORE_FLEET_PAIR_PAIR_H
#define CORE_FLEET_PAIR_PAIR_H

#include "core/fleet/cause/pairs.h"

/* A stretch of one of the pairing's lists. */
struct pair_range {
    size_t first, count;
};

struct query_pair {
    const struct query_fact *base, *current;
    const char *match; /* "plan", "operators" or "description"; NULL without a partner */
    struct pair_range stages, operators;
};

/* Zeroed means empty. It points into the two sets of facts. */
struct pairing {
    VEC(struct query_pair) queries;
    VEC(struct stage_pair) stages; /* query by query, then `plain_stages` */
    VEC(struct operator_pair) operators;
    struct pair_range plain_stages; /* those of jobs without SQL */
};

void pair_facts(struct pairing *pairing, const struct facts *base, const struct facts *current);
void pairing_release(struct pairing *pairing);

#endif
