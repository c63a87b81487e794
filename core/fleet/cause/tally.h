/* The causes, and the sums by which one of them is chosen. */
#ifndef CORE_FLEET_CAUSE_TALLY_H
#define CORE_FLEET_CAUSE_TALLY_H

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
    VEC(struct tallied_stage) stages; /* until cause_explain() sums them into the rest */
    struct cause_share shares[NCAUSES];
    double lost_ms;         /* by all stages, less what others gained */
    size_t unpaired_stages; /* of the slower run, and their time */
    double unpaired_ms;
};

#endif
