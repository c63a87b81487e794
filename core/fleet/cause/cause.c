#include "core/fleet/cause/cause.h"

#include <math.h>

#include "core/advice/detect.h"
#include "core/facts/shape_operator.h"
#include "core/fleet/cause/claims.h"
#include "core/fleet/cause/evidence.h"
#include "core/fleet/cause/overlap.h"
#include "core/fleet/cause/thresholds.h"

static void add_work(struct work_totals *totals, const struct stage_fact *attempts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        totals->input.rows += amount(attempts[i].input_rows);
        totals->input.bytes += amount(attempts[i].input_bytes);
        totals->shuffle_bytes += amount(attempts[i].shuffle_write_bytes);
        totals->task_ms += amount(attempts[i].task_time_ms);
    }
}

/* A join matters most, and a replacement says more than an addition. */
static int interest_of(const struct operator_pair *pair, enum plan_difference difference)
{
    enum operator_family family =
        operator_kind((pair->current ? pair->current : pair->base)->name).family;
    bool is_by_product = family == FAMILY_SORT || family == FAMILY_EXCHANGE;

    return 8 * (int)difference + 4 * (family == FAMILY_JOIN) + 2 * !is_by_product +
           (pair->base && pair->current);
}

void cause_scope_survey(struct cause_scope *scope)
{
    int most_interest = 0;

    for (size_t i = 0; i < scope->nstages; i++) {
        add_work(&scope->base, scope->stages[i].base, scope->stages[i].base_attempts);
        add_work(&scope->current, scope->stages[i].current, scope->stages[i].current_attempts);
    }
    for (size_t i = 0; scope->has_partner && i < scope->noperators; i++) {
        enum plan_difference difference = operator_difference(&scope->operators[i]);
        int interest = difference == PLAN_SAME ? 0 : interest_of(&scope->operators[i], difference);

        scope->plan.count += difference != PLAN_SAME;
        if (interest > most_interest) {
            most_interest = interest;
            scope->plan.most_telling = &scope->operators[i];
        }
    }
}

static void credit(struct cause_share *share, double ms, const struct cause_scope *scope,
                   const struct stage_pair *stage)
{
    share->ms += ms;
    if (ms > share->top_ms) {
        share->top_ms = ms;
        share->stage = stage;
        share->scope = *scope;
    }
}

struct tallied_stage {
    struct cause_scope scope;
    const struct stage_pair *pair;
};

void cause_tally_add_stage(struct cause_tally *tally, const struct cause_scope *scope,
                           const struct stage_pair *pair)
{
    VEC_PUSH(tally->stages, (struct tallied_stage){*scope, pair});
}

/* The caller frees the array. */
static struct overlap *overlaps_in(const struct cause_tally *tally, bool of_new_run)
{
    struct overlap *spans = xcalloc(tally->stages.len, sizeof *spans);

    for (size_t i = 0; i < tally->stages.len; i++) {
        const struct stage_pair *pair = tally->stages.items[i].pair;
        const struct stage_fact *first = of_new_run ? pair->current : pair->base;
        struct stage_fact total =
            stage_total(first, of_new_run ? pair->current_attempts : pair->base_attempts);

        spans[i].start_ms = first ? elapsed(-MAX(first->wait_ms, 0), first->start_ms) : NO_VALUE;
        spans[i].length_ms = stage_running_ms(&total);
    }
    overlaps_measure(spans, tally->stages.len);
    return spans;
}

/* Three stages that each lose 6 s side by side lose their query 6 s, not 18. */
static void sum_stages(struct cause_tally *tally)
{
    struct overlap *slow = overlaps_in(tally, tally->slower),
                   *fast = overlaps_in(tally, !tally->slower);

    for (size_t i = 0; i < tally->stages.len; i++) {
        const struct tallied_stage *stage = &tally->stages.items[i];
        struct stage_loss loss = stage_loss_of(&stage->scope, stage->pair, tally->slower);
        double share = loss.ms < 0 ? fast[i].share : slow[i].share;

        tally->lost_ms += share * loss.ms;
        if (!(tally->slower ? stage->pair->base : stage->pair->current)) {
            tally->unpaired_stages++;
            tally->unpaired_ms += loss.ms;
        }
        for (enum cause cause = 0; cause < NCAUSES; cause++)
            credit(&tally->shares[cause], share * loss.by_cause_ms[cause], &stage->scope,
                   stage->pair);
    }
    free(slow);
    free(fast);
    VEC_RELEASE(tally->stages);
}

void cause_tally_add_scope(struct cause_tally *tally, const struct cause_scope *scope)
{
    for (size_t i = 0; i < scope->nstages; i++)
        cause_tally_add_stage(tally, scope, &scope->stages[i]);
}

enum cause cause_explain(struct cause_tally *tally, double difference_ms, struct buf *evidence)
{
    enum cause best = 0;

    sum_stages(tally);
    for (enum cause cause = 0; cause < CAUSE_UNKNOWN; cause++)
        if (tally->shares[cause].ms > tally->shares[best].ms)
            best = cause;
    if (!tally->shares[best].stage ||
        tally->shares[best].ms < CAUSE_SUPPORT_SHARE * fmax(difference_ms, tally->lost_ms))
        best = CAUSE_UNKNOWN;
    evidence_of_tally(evidence, tally, best, difference_ms);
    return best;
}

enum cause cause_explain_operator(const struct operator_pair *pair, struct buf *evidence)
{
    enum cause cause = operator_cause(pair);

    evidence_of_operator(evidence, pair, cause);
    return cause;
}
