/* Which causes account for the time that one stage or operator lost. */
#ifndef CORE_FLEET_CAUSE_CLAIMS_H
#define CORE_FLEET_CAUSE_CLAIMS_H

#include "core/fleet/cause/tally.h"

struct stage_loss {
    double ms; /* running time in the slower run, less that in the faster one */
    double by_cause_ms[NCAUSES];
};

/* `slower` says whether the new run is the slower one. */
struct stage_loss stage_loss_of(const struct cause_scope *scope, const struct stage_pair *pair,
                                bool slower);
/* For a pair that has both sides. */
enum cause operator_cause(const struct operator_pair *pair);

#endif
