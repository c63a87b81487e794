/* A stage or an operator in two runs. `base` or `current` is NULL where it has no partner. */
#ifndef CORE_FLEET_CAUSE_PAIRS_H
#define CORE_FLEET_CAUSE_PAIRS_H

#include "core/facts/facts.h"

enum plan_difference {
    PLAN_SAME,
    PLAN_DETAIL,    /* other expressions, or a projection or filter more or less */
    PLAN_STRUCTURE, /* another algorithm or engine, or an operator more or less */
};

struct stage_pair {
    const struct stage_fact *base, *current; /* the first attempt, which the others follow */
    size_t base_attempts, current_attempts;
    const char *match;         /* "operators" or "name"; NULL without a partner */
    enum plan_difference plan; /* the largest among the operators that ran in it */
};

struct operator_pair {
    const struct operator_fact *base, *current;
};

enum plan_difference operator_difference(const struct operator_pair *pair);

/* A stage's attempts as one: work and times are summed, the status is the last one's, and the
 * rest is the busiest one's. Without attempts every cell is absent. */
struct stage_fact stage_total(const struct stage_fact *attempts, size_t count);
/* Its duration without the wait for its first slot. */
int64_t stage_running_ms(const struct stage_fact *stage);

#endif
