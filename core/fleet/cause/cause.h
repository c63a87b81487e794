/* Why one run took longer than another.
 *
 * The time that each stage lost is shared out among the causes that its counters support, root
 * causes before what follows from them. The cause with the largest sum over the stages wins, if
 * that is a fair part of the whole difference. A faster run is explained by what the base had. */
#ifndef CORE_FLEET_CAUSE_CAUSE_H
#define CORE_FLEET_CAUSE_CAUSE_H

#include "core/fleet/cause/pairs.h"

/* On a tie the earlier one wins. */
enum cause {
    CAUSE_RETRIES,
    CAUSE_FEWER_CORES,
    CAUSE_SKEW,
    CAUSE_INPUT_GROWTH,
    CAUSE_SLOW_HOST,
    CAUSE_PLAN_CHANGE,
    CAUSE_GC,
    CAUSE_SPILL,
    CAUSE_UNKNOWN,
    NCAUSES,
};

const char *cause_name(enum cause cause);

struct data_read {
    double rows, bytes;
};

struct work_totals {
    struct data_read input;
    double shuffle_bytes, task_ms;
};

struct plan_changes {
    const struct operator_pair *most_telling; /* NULL if the plan is the same */
    size_t count;
};

/* One query in two runs, or all their jobs without SQL. Set the first group of fields, and call
 * cause_scope_survey() for the rest. */
struct cause_scope {
    const struct facts *base_facts, *current_facts;
    const struct stage_pair *stages;
    const struct operator_pair *operators;
    size_t nstages, noperators;
    bool has_partner;

    struct work_totals base, current;
    struct plan_changes plan;
};

void cause_scope_survey(struct cause_scope *scope);

struct cause_share {
    double ms;
    /* The stage with the largest part of it, and that stage's scope. */
    double top_ms;
    const struct stage_pair *stage;
    struct cause_scope scope;
};

/* Set `slower`, which says whether the new run is the slower one, and zero the rest. */
struct cause_tally {
    bool slower;
    struct cause_share shares[NCAUSES];
    double lost_ms; /* by all stages, less what others gained */
    size_t nstages;
    size_t unpaired_stages; /* of the slower run, and their time */
    double unpaired_ms;
};

void cause_tally_add_stage(struct cause_tally *tally, const struct cause_scope *scope,
                           const struct stage_pair *stage);
void cause_tally_add_scope(struct cause_tally *tally, const struct cause_scope *scope);

/* These append the evidence, a sentence without its full stop. `difference_ms` is positive. */
enum cause cause_explain(const struct cause_tally *tally, double difference_ms,
                         struct buf *evidence);
enum cause cause_explain_operator(const struct operator_pair *pair, struct buf *evidence);

#endif
