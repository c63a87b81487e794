/* Pairing within two runs of one query, or within the jobs that have no SQL. */
#ifndef CORE_FLEET_PAIR_PLAN_H
#define CORE_FLEET_PAIR_PLAN_H

#include "core/fleet/cause/pairs.h"
#include "core/fleet/pair/match.h"

struct stage_attempts {
    const struct stage_fact *first;
    size_t count;
    size_t owner; /* the index of its query, or the number of queries if it has none */
    enum plan_difference plan;
};

/* What one query ran, each part by id. */
struct query_parts {
    const struct operator_fact *operators;
    struct stage_attempts *stages;
    size_t noperators, nstages;
};

/* Both initialise their first argument. */
void match_operators(struct matching *operators, const struct query_parts parts[NSIDES]);
void match_stages(struct matching *stages, const struct query_parts parts[NSIDES],
                  const struct matching *operators);

/* Notes the difference between two operators of `parts` in the stages that they ran in. */
void mark_changed_stages(const struct query_parts parts[NSIDES], const struct operator_pair *pair);

/* NULL if the query has no such node. */
const struct operator_fact *find_operator(const struct query_parts *parts, int64_t node_id);
/* The columns that a plan reads, and how many joins, aggregates and windows it has: the same on
 * any engine and for any choice of algorithms. NO_KEY for a plan that does none of the three. */
uint64_t plan_outline(const struct query_parts *parts);
/* Whether two plans have most of their operators in common. */
bool plans_resemble(const struct query_parts *base, const struct query_parts *current);

#endif
