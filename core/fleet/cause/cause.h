/* Why one run took longer than another.
 *
 * The time that each stage lost is shared out among the causes that its counters support, root
 * causes before what follows from them. The cause with the largest sum over the stages wins, if
 * that is a fair part of the whole difference. A faster run is explained by what the base had. */
#ifndef CORE_FLEET_CAUSE_CAUSE_H
#define CORE_FLEET_CAUSE_CAUSE_H

#include "core/fleet/cause/tally.h"

void cause_scope_survey(struct cause_scope *scope);

void cause_tally_add_stage(struct cause_tally *tally, const struct cause_scope *scope,
                           const struct stage_pair *stage);
void cause_tally_add_scope(struct cause_tally *tally, const struct cause_scope *scope);

/* These append the evidence, a sentence without its full stop. `difference_ms` is positive.
 * The tally is used up. */
enum cause cause_explain(struct cause_tally *tally, double difference_ms, struct buf *evidence);
enum cause cause_explain_operator(const struct operator_pair *pair, struct buf *evidence);

#endif
