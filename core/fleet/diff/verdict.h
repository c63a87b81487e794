/* Slower, faster or the same: one rule for applications, queries, stages and operators. */
#ifndef CORE_FLEET_DIFF_VERDICT_H
#define CORE_FLEET_DIFF_VERDICT_H

#include "core/fleet/cause/cause.h"
#include "core/fleet/diff/diff.h"
#include "core/fleet/diff/tables.h"

enum verdict {
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_SAME,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    NVERDICTS,
};

const char *verdict_name(enum verdict verdict);

/* One side of a comparison. Zeroed means that it is missing. */
struct timing {
    bool exists;
    int64_t duration_ms;
    const char *status;
    bool did_all_work; /* whatever its status says */
};

struct judgement {
    enum verdict verdict;
    struct verdict_cells cells;
    bool needs_cause;   /* it is slower or faster, and not merely because one run stopped early */
    bool newly_failed;  /* the base run succeeded, and the new one failed */
    bool is_regression; /* by --fail-on-regression */
};

enum verdict verdict_of(const struct diff_options *options, int64_t base_ms, int64_t new_ms);
/* Leaves the cause and the evidence to judgement_explain(). */
struct judgement judge(const struct diff_options *options, struct timing base,
                       struct timing current);
/* `tally` is read only if the judgement needs a cause. The evidence is kept in `text`. */
void judgement_explain(struct judgement *judgement, struct cause_tally *tally, struct buf *text);

#endif
