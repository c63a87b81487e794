#include "core/fleet/cause/evidence.h"

#include <inttypes.h>
#include <math.h>

#include "core/advice/detect.h"
#include "core/base/human.h"
#include "core/facts/shape.h"
#include "core/fleet/cause/thresholds.h"

typedef struct human (*unit)(int64_t value);

/* The stage that a cause cost the most. */
struct witness {
    struct stage_fact base, current;
    const struct stage_fact *slow;
    const struct cause_scope *scope;
    const char *slow_run; /* "new" or "base" */
};

/* " from 2 s to 9 s" */
static void add_span(struct buf *out, unit human, double base, double current)
{
    buf_printf(out, " from %s to %s", human(number_round(base)).text,
               human(number_round(current)).text);
}

static void add_change(struct buf *out, const char *opening, unit human, int64_t base,
                       int64_t current)
{
    buf_add_text(out, opening);
    add_span(out, human, amount(base), amount(current));
}

#define ADD_STAGE_CHANGE(out, opening, human, stage, field) \
    add_change(out, opening, human, (stage)->base.field, (stage)->current.field)

static void add_place(struct buf *out, const struct witness *stage)
{
    if (stage->current.id != NO_VALUE)
        buf_printf(out, "In stage %" PRId64, stage->current.id);
    else
        buf_printf(out, "In stage %" PRId64 " of the base run", stage->base.id);
}

/* An application's evidence must say which of its queries it is about. */
static void add_query(struct buf *out, const char *before, const struct witness *stage,
                      const char *after)
{
    int64_t id = stage->current.sql_id;

    /* A stage that only the base run has can still belong to a query that both have. */
    for (size_t i = 0; id == NO_VALUE && i < stage->scope->nstages; i++)
        if (stage->scope->stages[i].current)
            id = stage->scope->stages[i].current->sql_id;
    if (id != NO_VALUE)
        buf_printf(out, "%sSQL %" PRId64 "%s", before, id, after);
    else if (stage->base.sql_id != NO_VALUE)
        buf_printf(out, "%sthe base run's SQL %" PRId64 "%s", before, stage->base.sql_id, after);
}

static double share_percent(int64_t part, double whole)
{
    return 100 * amount(part) / fmax(whole, 1);
}

static void add_retries(struct buf *out, const struct witness *stage)
{
    add_place(out, stage);
    buf_add_text(out, " failed or repeated tasks went");
    add_span(out, human_count,
             amount(stage->base.failed_tasks) + amount(stage->base.repeated_tasks),
             amount(stage->current.failed_tasks) + amount(stage->current.repeated_tasks));
    ADD_STAGE_CHANGE(out, ", and the task time lost to them", human_duration, stage,
                     wasted_time_ms);
}

static void add_fewer_cores(struct buf *out, const struct witness *stage)
{
    add_place(out, stage);
    ADD_STAGE_CHANGE(out, " the task slots went", human_count, stage, slots);
    ADD_STAGE_CHANGE(out, ", while task time went", human_duration, stage, task_time_ms);
}

static void add_skew(struct buf *out, const struct witness *stage)
{
    const struct stage_fact *runs[] = {&stage->base, &stage->current}, *slow = stage->slow;
    double row_share = share_percent(slow->read_rows_max,
                                     amount(slow->input_rows) + amount(slow->shuffle_read_rows));
    double byte_share = share_percent(slow->read_bytes_max,
                                      amount(slow->input_bytes) + amount(slow->shuffle_read_bytes));
    /* Compression moves the bytes' share a little; rows are what people look for. */
    bool by_rows = EVIDENCE_BYTES_RATIO * row_share >= byte_share;

    add_place(out, stage);
    buf_printf(out, " the %s of the largest task went", by_rows ? "rows" : "data");
    for (size_t i = 0; i < ARRAY_LEN(runs); i++) {
        buf_printf(out, " %s %s", i == 0 ? "from" : "to",
                   by_rows ? human_count(runs[i]->read_rows_max).text
                           : human_bytes(runs[i]->read_bytes_max).text);
        if (runs[i] == slow)
            buf_printf(out, " (%.0f %% of all that its %s tasks read)",
                       by_rows ? row_share : byte_share, human_count(slow->succeeded_tasks).text);
    }
    ADD_STAGE_CHANGE(out, ", and the longest task", human_duration, stage, task_ms_max);
}

static double factor_of(double base, double current)
{
    return base > 0 && current > 0 ? fmax(current / base, base / current) : 1 + (base != current);
}

static void add_data_change(struct buf *out, struct data_read base, struct data_read current)
{
    bool by_rows =
        base.rows != current.rows && EVIDENCE_BYTES_RATIO * factor_of(base.rows, current.rows) >=
                                         factor_of(base.bytes, current.bytes);
    double from = by_rows ? base.rows : base.bytes, to = by_rows ? current.rows : current.bytes;

    add_span(out, by_rows ? human_count : human_bytes, from, to);
    if (by_rows)
        buf_add_text(out, " rows");
    if (from > 0)
        buf_printf(out, " (%.2f times)", to / from);
}

static void add_input_growth(struct buf *out, const struct witness *stage)
{
    const struct work_totals *base = &stage->scope->base, *current = &stage->scope->current;

    if (base->input.rows != current->input.rows || base->input.bytes != current->input.bytes) {
        buf_add_text(out, "The input");
        add_query(out, " of ", stage, "");
        buf_add_text(out, " went");
        add_data_change(out, base->input, current->input);
    } else {
        buf_add_text(out, "The shuffled data went");
        add_span(out, human_bytes, base->shuffle_bytes, current->shuffle_bytes);
    }
    buf_add_text(out, ", and task time");
    add_span(out, human_duration, base->task_ms, current->task_ms);
}

static void add_slow_host(struct buf *out, const struct witness *stage)
{
    add_place(out, stage);
    buf_printf(out,
               " the %s run's tasks on %s took %.1f times as long as like tasks on other hosts, "
               "which cost %s of task time",
               stage->slow_run, stage->slow->slow_host,
               decimal_to_double(stage->slow->slow_host_ratio),
               human_duration(stage->slow->slow_host_ms).text);
}

static void add_operator_change(struct buf *out, const struct operator_pair *pair)
{
    buf_add_str(out, operator_label((pair->base ? pair->base : pair->current)->name));
    if (!pair->base || !pair->current) {
        buf_add_text(out, pair->base ? " was removed" : " was added");
    } else if (operator_difference(pair) == PLAN_STRUCTURE) {
        buf_add_text(out, " became ");
        buf_add_str(out, operator_label(pair->current->name));
    } else {
        buf_printf(out, " (node %" PRId64 ") has other expressions", pair->current->node_id);
    }
}

static void add_plan_change(struct buf *out, const struct witness *stage)
{
    const struct cause_scope *scope = stage->scope;
    size_t others = scope->plan.count - 1;

    add_query(out, "In ", stage, " ");
    add_operator_change(out, scope->plan.most_telling);
    if (others > 0)
        buf_printf(out, " and %zu more operator%s changed", others, plural(others));
    buf_add_text(out, "; shuffled data went");
    add_span(out, human_bytes, scope->base.shuffle_bytes, scope->current.shuffle_bytes);
    buf_add_text(out, ", and task time");
    add_span(out, human_duration, scope->base.task_ms, scope->current.task_ms);
}

static void add_unpaired_work(struct buf *out, const struct cause_tally *tally,
                              const struct witness *stage)
{
    buf_printf(out, "Only the %s run has %zu stage%s that took %s, above all stage %" PRId64,
               stage->slow_run, tally->unpaired_stages, plural(tally->unpaired_stages),
               human_duration(number_round(tally->unpaired_ms)).text, stage->slow->id);
    if (stage->slow->sql_id != NO_VALUE)
        buf_printf(out, " of SQL %" PRId64, stage->slow->sql_id);
}

static void add_gc(struct buf *out, const struct witness *stage)
{
    add_place(out, stage);
    ADD_STAGE_CHANGE(out, " garbage collection went", human_duration, stage, gc_time_ms);
    buf_printf(out, ", or from %.0f %% to %.0f %% of the tasks' run time",
               share_percent(stage->base.gc_time_ms, amount(stage->base.run_time_ms)),
               share_percent(stage->current.gc_time_ms, amount(stage->current.run_time_ms)));
}

static void add_spill(struct buf *out, const struct witness *stage)
{
    add_place(out, stage);
    ADD_STAGE_CHANGE(out, " the spill to disk went", human_bytes, stage, disk_spill_bytes);
    ADD_STAGE_CHANGE(out, ", and task time", human_duration, stage, task_time_ms);
}

static void add_unknown(struct buf *out, const struct witness *stage)
{
    add_place(out, stage);
    ADD_STAGE_CHANGE(out, " no counter explains why task time went", human_duration, stage,
                     task_time_ms);
    ADD_STAGE_CHANGE(out, " (CPU time", human_duration, stage, cpu_time_ms);
    ADD_STAGE_CHANGE(out, ", longest task", human_duration, stage, task_ms_max);
    ADD_STAGE_CHANGE(out, ", tasks", human_count, stage, tasks);
    buf_add_text(out, ", rows read");
    add_span(out, human_count,
             amount(stage->base.input_rows) + amount(stage->base.shuffle_read_rows),
             amount(stage->current.input_rows) + amount(stage->current.shuffle_read_rows));
    buf_add_char(out, ')');
}

static void add_outside_stages(struct buf *out, const struct cause_tally *tally,
                               double difference_ms)
{
    double outside_ms = difference_ms - fmax(tally->lost_ms, 0);

    buf_printf(out,
               "Of the %s of difference, %s are outside the running stages: on the driver, or in "
               "waiting for slots",
               human_duration(number_round(difference_ms)).text,
               human_duration(number_round(outside_ms)).text);
}

static void add_mixture(struct buf *out, const struct cause_tally *tally, double difference_ms)
{
    const char *separator = ":";

    buf_printf(out, "No one cause accounts for much of the %s",
               human_duration(number_round(difference_ms)).text);
    for (enum cause cause = 0; cause < NCAUSES; cause++) {
        if (tally->shares[cause].ms < EVIDENCE_MENTION_SHARE * difference_ms)
            continue;
        buf_printf(out, "%s %s %s", separator, cause_name(cause),
                   human_duration(number_round(tally->shares[cause].ms)).text);
        separator = ",";
    }
}

void evidence_of_tally(struct buf *out, const struct cause_tally *tally, enum cause cause,
                       double difference_ms)
{
    static void (*const writers[NCAUSES])(struct buf *, const struct witness *) = {
        [CAUSE_RETRIES] = add_retries,
        [CAUSE_FEWER_CORES] = add_fewer_cores,
        [CAUSE_SKEW] = add_skew,
        [CAUSE_INPUT_GROWTH] = add_input_growth,
        [CAUSE_SLOW_HOST] = add_slow_host,
        [CAUSE_PLAN_CHANGE] = add_plan_change,
        [CAUSE_GC] = add_gc,
        [CAUSE_SPILL] = add_spill,
        [CAUSE_UNKNOWN] = add_unknown,
    };
    const struct cause_share *share = &tally->shares[cause];
    struct witness stage = {.scope = &share->scope, .slow_run = tally->slower ? "new" : "base"};

    if (cause == CAUSE_UNKNOWN && tally->lost_ms < EVIDENCE_MAIN_SHARE * difference_ms) {
        add_outside_stages(out, tally, difference_ms);
        return;
    }
    if (!share->stage ||
        (cause == CAUSE_UNKNOWN && share->ms < EVIDENCE_MAIN_SHARE * tally->lost_ms)) {
        add_mixture(out, tally, difference_ms);
        return;
    }
    stage.base = stage_total(share->stage->base, share->stage->base_attempts);
    stage.current = stage_total(share->stage->current, share->stage->current_attempts);
    stage.slow = tally->slower ? &stage.current : &stage.base;
    if (cause == CAUSE_PLAN_CHANGE && !share->scope.plan.most_telling)
        add_unpaired_work(out, tally, &stage);
    else
        writers[cause](out, &stage);
}

void evidence_of_operator(struct buf *out, const struct operator_pair *pair, enum cause cause)
{
    const struct operator_fact *base = pair->base, *current = pair->current;
    int64_t base_rows = value_or(base->rows_in, base->rows_out);
    int64_t current_rows = value_or(current->rows_in, current->rows_out);

    if (cause == CAUSE_PLAN_CHANGE) {
        add_operator_change(out, pair);
        add_change(out, ", and its time went", human_duration, base->time_ms, current->time_ms);
        return;
    }
    add_change(out, "Its time went", human_duration, base->time_ms, current->time_ms);
    if (cause == CAUSE_SPILL)
        add_change(out, ", and its spill", human_bytes, base->spill_bytes, current->spill_bytes);
    else if (base_rows != NO_VALUE && current_rows != NO_VALUE)
        add_change(out, ", and its rows", human_count, base_rows, current_rows);
}
