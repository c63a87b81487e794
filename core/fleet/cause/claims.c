/* The detectors' absolute floors keep findings quiet on healthy jobs. Here a difference is already
 * known to matter, so only their ratios and costs are used, against those of the faster run. */
#include "core/fleet/cause/claims.h"

#include <math.h>

#include "core/advice/detect.h"
#include "core/advice/thresholds.h"
#include "core/fleet/cause/thresholds.h"

/* One stage, with its sides told apart by speed. A missing side has only absent cells. */
struct contrast {
    struct stage_fact slow, fast;
    const struct facts *slow_facts;
    bool paired;
    enum plan_difference plan;
    double growth; /* of the data that it read, as far as more input is the reason; at least 1 */
};

static double ratio_or_one(double more, double less)
{
    return more > 0 && less > 0 ? more / less : 1;
}

/* Some sources count only rows or only bytes, so a zero alone is not a change. */
static double growth_of(struct data_read slow, struct data_read fast)
{
    if (fast.rows == 0 && fast.bytes == 0)
        return fmax(fmax(slow.rows, slow.bytes), 1);
    return fmax(fmax(ratio_or_one(slow.rows, fast.rows), ratio_or_one(slow.bytes, fast.bytes)), 1);
}

static struct data_read read_by(const struct stage_fact *stage)
{
    return (struct data_read){amount(stage->input_rows) + amount(stage->shuffle_read_rows),
                              amount(stage->input_bytes) + amount(stage->shuffle_read_bytes)};
}

/* A stage also reads more when the plan shuffles more, so the scope's own input must have grown. */
static double stage_growth(const struct contrast *stage, struct data_read slow_input,
                           struct data_read fast_input)
{
    double of_input = growth_of(slow_input, fast_input);
    double own = growth_of(read_by(&stage->slow), read_by(&stage->fast));
    bool has_input = slow_input.rows > 0 || slow_input.bytes > 0;

    if (!stage->paired || stage->plan == PLAN_STRUCTURE)
        own = of_input;
    else if (has_input && of_input < CAUSE_CHANGED_RATIO)
        own = 1;
    return own >= CAUSE_CHANGED_RATIO ? own : 1;
}

static double running_ms(const struct stage_fact *stage)
{
    return amount(stage_running_ms(stage));
}

/* The time that its tasks would have needed if they had kept `slots` full. */
static double packed_ms(const struct stage_fact *stage, int64_t slots)
{
    double tasks = fmax(amount(stage->tasks), 1);

    return amount(stage->task_time_ms) / (slots > 0 ? fmin(amount(slots), tasks) : tasks);
}

static double idle_ms(const struct stage_fact *stage)
{
    return fmax(running_ms(stage) - packed_ms(stage, stage->slots), 0);
}

static double beyond_growth(const struct contrast *stage, int64_t slow, int64_t fast)
{
    return amount(slow) - stage->growth * amount(fast);
}

static double longest_task_loss_ms(const struct contrast *stage)
{
    return beyond_growth(stage, stage->slow.task_ms_max, stage->fast.task_ms_max);
}

/* Whether `slow_part` of `slow_whole` is clearly more than the same in the faster run. */
static bool share_is_worse(int64_t slow_part, double slow_whole, int64_t fast_part,
                           double fast_whole)
{
    return slow_part > 0 && amount(slow_part) / fmax(slow_whole, 1) >=
                                CAUSE_WORSE_RATIO * amount(fast_part) / fmax(fast_whole, 1);
}

/* The stage may have lost more than its own tasks did, to other stages that ran beside it. */
static double all_task_loss_ms(const struct contrast *stage)
{
    return fmax(amount(stage->slow.task_time_ms) - amount(stage->fast.task_time_ms),
                longest_task_loss_ms(stage));
}

static double retries_ms(const struct contrast *stage)
{
    double wasted_ms =
        amount(detect_retries(&stage->slow).slot_ms) - amount(detect_retries(&stage->fast).slot_ms);
    /* A task that is tried again at the end also keeps the other slots waiting. */
    double tail_ms = fmax(idle_ms(&stage->slow) - idle_ms(&stage->fast), 0);

    if (!share_is_worse(stage->slow.wasted_time_ms, amount(stage->slow.task_time_ms),
                        stage->fast.wasted_time_ms, amount(stage->fast.task_time_ms)))
        return 0;
    return fmin(wasted_ms, amount(share_of_stage(&stage->slow, wasted_ms).wall_ms) + tail_ms);
}

static double fewer_cores_ms(const struct contrast *stage)
{
    const struct stage_fact *slow = &stage->slow;

    if (slow->slots <= 0 || amount(stage->fast.slots) < CAUSE_CHANGED_RATIO * amount(slow->slots))
        return 0;
    return packed_ms(slow, slow->slots) -
           fmax(packed_ms(slow, stage->fast.slots), amount(slow->task_ms_max));
}

static double skew_ms(const struct contrast *stage)
{
    const struct stage_fact *slow = &stage->slow, *fast = &stage->fast;
    struct data_read slow_read = read_by(slow), fast_read = read_by(fast);
    int64_t delay_ms = detect_skew(slow).wall_ms;

    if (stage->plan == PLAN_STRUCTURE || delay_ms == 0 || !skew_is_in_data(slow))
        return 0;
    if (skew_is_in_data(fast) &&
        !share_is_worse(slow->read_rows_max, slow_read.rows, fast->read_rows_max, fast_read.rows) &&
        !share_is_worse(slow->read_bytes_max, slow_read.bytes, fast->read_bytes_max,
                        fast_read.bytes))
        return 0;
    if (slow->read_rows_max <= fast->read_rows_max && slow->read_bytes_max <= fast->read_bytes_max)
        return 0;
    return fmax(longest_task_loss_ms(stage), amount(delay_ms) - amount(detect_skew(fast).wall_ms));
}

static double input_growth_ms(const struct contrast *stage)
{
    if (!stage->paired)
        return running_ms(&stage->slow) * (1 - 1 / stage->growth);
    return running_ms(&stage->fast) * (stage->growth - 1);
}

static int compare_host_name(const void *name, const void *host)
{
    return strcmp(name, text_or(((const struct host_fact *)host)->name, ""));
}

/* Short stages show a slow host only together. */
static bool host_is_slow_overall(const struct facts *facts, const char *name)
{
    const struct host_fact *host = NULL;

    if (name && facts->hosts.len > 0)
        host = bsearch(name, facts->hosts.items, facts->hosts.len, sizeof *host, compare_host_name);
    return host && detect_slow_host(facts, host).found;
}

static double slow_host_ms(const struct contrast *stage)
{
    const struct stage_fact *slow = &stage->slow;
    struct symptom symptom = detect_slow_host_in_stage(slow);
    double usual_ratio = fmax(decimal_to_double(stage->fast.slow_host_ratio), 1);
    double cost_ms =
        beyond_growth(stage, symptom.wall_ms, detect_slow_host_in_stage(&stage->fast).wall_ms);

    if (!symptom.found && !host_is_slow_overall(stage->slow_facts, slow->slow_host))
        return 0;
    if (!(decimal_to_double(slow->slow_host_ratio) >= CAUSE_WORSE_RATIO * usual_ratio))
        return 0;
    if (text_equal(slow->longest_host, slow->slow_host))
        return fmax(cost_ms, longest_task_loss_ms(stage));
    return cost_ms;
}

static double structure_ms(const struct contrast *stage)
{
    return stage->plan == PLAN_STRUCTURE || !stage->paired ? all_task_loss_ms(stage) : 0;
}

static double gc_ms(const struct contrast *stage)
{
    const struct stage_fact *slow = &stage->slow, *fast = &stage->fast;

    if (100 * amount(slow->gc_time_ms) < GC_PERCENT * amount(slow->run_time_ms) ||
        !share_is_worse(slow->gc_time_ms, amount(slow->run_time_ms), fast->gc_time_ms,
                        amount(fast->run_time_ms)))
        return 0;
    return beyond_growth(stage, detect_gc(slow).wall_ms, detect_gc(fast).wall_ms);
}

/* Spark does not time spilling, so a substantial new spill is held to explain what is left. */
static double spill_ms(const struct contrast *stage)
{
    int64_t slow_bytes = stage->slow.disk_spill_bytes;
    double slow_read = read_by(&stage->slow).bytes;
    bool is_substantial = detect_spill(&stage->slow).found ||
                          (slow_bytes >= CAUSE_SPILL_FLOOR_BYTES &&
                           100 * amount(slow_bytes) >= SPILL_READ_PERCENT * slow_read);

    if (!is_substantial || !share_is_worse(slow_bytes, slow_read, stage->fast.disk_spill_bytes,
                                           read_by(&stage->fast).bytes))
        return 0;
    return all_task_loss_ms(stage);
}

static double detail_ms(const struct contrast *stage)
{
    return stage->plan == PLAN_DETAIL ? all_task_loss_ms(stage) : 0;
}

/* Each takes what it can account for of the time that those before it left. */
static const struct {
    enum cause cause;
    double (*accounts_for_ms)(const struct contrast *stage);
} claims[] = {
    {CAUSE_RETRIES, retries_ms},
    {CAUSE_FEWER_CORES, fewer_cores_ms},
    {CAUSE_SKEW, skew_ms},
    {CAUSE_INPUT_GROWTH, input_growth_ms},
    {CAUSE_SLOW_HOST, slow_host_ms},
    {CAUSE_PLAN_CHANGE, structure_ms},
    {CAUSE_GC, gc_ms},
    {CAUSE_SPILL, spill_ms},
    {CAUSE_PLAN_CHANGE, detail_ms},
};

static struct contrast contrast_of(const struct cause_scope *scope, const struct stage_pair *pair,
                                   bool slower)
{
    struct stage_fact base = stage_total(pair->base, pair->base_attempts);
    struct stage_fact current = stage_total(pair->current, pair->current_attempts);
    struct contrast stage = {
        .slow = slower ? current : base,
        .fast = slower ? base : current,
        .slow_facts = slower ? scope->current_facts : scope->base_facts,
        .paired = pair->base && pair->current,
        .plan = pair->plan,
    };

    stage.growth = slower ? stage_growth(&stage, scope->current.input, scope->base.input)
                          : stage_growth(&stage, scope->base.input, scope->current.input);
    return stage;
}

struct stage_loss stage_loss_of(const struct cause_scope *scope, const struct stage_pair *pair,
                                bool slower)
{
    struct contrast stage = contrast_of(scope, pair, slower);
    double left_ms = running_ms(&stage.slow) - running_ms(&stage.fast);
    struct stage_loss loss = {.ms = left_ms};

    /* A new plan moves work between stages, so what it gains in one counts against it. */
    if (!scope->has_partner || (left_ms < 0 && (!stage.paired || pair->plan == PLAN_STRUCTURE))) {
        loss.by_cause_ms[CAUSE_PLAN_CHANGE] = left_ms;
        return loss;
    }
    for (size_t i = 0; i < ARRAY_LEN(claims) && left_ms > 0; i++) {
        double ms = fmin(fmax(claims[i].accounts_for_ms(&stage), 0), left_ms);

        loss.by_cause_ms[claims[i].cause] += ms;
        left_ms -= ms;
    }
    loss.by_cause_ms[CAUSE_UNKNOWN] = left_ms;
    return loss;
}

enum cause operator_cause(const struct operator_pair *pair)
{
    bool slower = pair->current->time_ms > pair->base->time_ms;
    const struct operator_fact *slow = slower ? pair->current : pair->base;
    const struct operator_fact *fast = slower ? pair->base : pair->current;
    double growth = ratio_or_one(amount(value_or(slow->rows_in, slow->rows_out)),
                                 amount(value_or(fast->rows_in, fast->rows_out)));
    double lost_ms = amount(slow->time_ms) - amount(fast->time_ms);
    enum plan_difference difference = operator_difference(pair);

    if (difference == PLAN_STRUCTURE)
        return CAUSE_PLAN_CHANGE;
    if (growth >= CAUSE_CHANGED_RATIO &&
        amount(fast->time_ms) * (growth - 1) >= CAUSE_SUPPORT_SHARE * lost_ms)
        return CAUSE_INPUT_GROWTH;
    if (slow->spill_bytes >= CAUSE_SPILL_FLOOR_BYTES &&
        share_is_worse(slow->spill_bytes, growth, fast->spill_bytes, 1))
        return CAUSE_SPILL;
    return difference == PLAN_DETAIL ? CAUSE_PLAN_CHANGE : CAUSE_UNKNOWN;
}
