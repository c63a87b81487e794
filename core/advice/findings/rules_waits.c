/* fetch_wait and slow_start: tasks that wait for shuffle blocks, and jobs that wait for executors.
 */
#include <math.h>

#include "core/advice/findings/advise.h"
#include "core/advice/findings/plan_lookup.h"
#include "core/facts/capacity.h"

enum { START_TOTAL_MS, START_LONGEST_MS, START_SLOTS_BEFORE, START_SLOTS_AFTER };

static void advise_on_fetches(const struct inquiry *inquiry, const struct stage_fact *stage,
                              int64_t block_bytes, struct buf *advice)
{
    static const char *const throttles[] = {FETCH_REQUESTS, FETCH_BLOCKS};
    size_t named = 0;

    for (size_t i = 0; i < ARRAY_LEN(throttles); i++) {
        if (can_set(inquiry, throttles[i]) && setting_given(&inquiry->site, throttles[i])) {
            buf_add_text(advice, named++ ? " and " : "A limit holds the fetches back: ");
            raise_setting(advice, inquiry, throttles[i]);
        }
    }
    if (named)
        buf_add_text(advice, ". ");
    if (block_bytes != NO_VALUE && block_bytes <= FETCH_SMALL_BLOCK_BYTES) {
        buf_add_text(advice, "The blocks are small, so shuffle from fewer tasks into fewer");
        if (stage->sql_id != NO_VALUE && !is_sized_by_code(stage_source(inquiry, stage))) {
            buf_add_text(advice, ": ");
            lower_setting(advice, inquiry, partitions_setting(inquiry));
        }
        buf_add_text(advice, ". ");
    } else if (can_set(inquiry, FETCH_IN_FLIGHT)) {
        buf_add_text(advice, "Shuffle fewer rows and columns, or ");
        raise_setting(advice, inquiry, FETCH_IN_FLIGHT);
        buf_add_text(advice, ". ");
    }
    buf_add_text(advice, "Check the disks and the network of the hosts that serve the blocks.");
}

static void explain_fetch_wait(const struct inquiry *inquiry, const struct suspect *suspect,
                               struct wording *out)
{
    const int64_t *sum = suspect->subject;
    const struct stage_fact *stage = suspect->stage;
    int64_t blocks = sum[TASK_REMOTE_BLOCKS];
    int64_t block_bytes = blocks > 0 ? sum[TASK_REMOTE_BYTES] / blocks : NO_VALUE;

    name_stage(&out->evidence, inquiry, stage);
    buf_printf(
        &out->evidence, " waited %s of its %s of task time (%" PRId64 " %%) for shuffle data",
        human_duration(sum[TASK_FETCH_WAIT_MS]).text, human_duration(stage->task_time_ms).text,
        percent_of(sum[TASK_FETCH_WAIT_MS], stage->task_time_ms));
    if (blocks > 0)
        buf_printf(&out->evidence, ": %s remote blocks of %s on average", human_count(blocks).text,
                   human_bytes(block_bytes).text);
    buf_add_char(&out->evidence, '.');
    advise_on_fetches(inquiry, stage, block_bytes, &out->advice);
}

static void advise_earlier_executors(const struct inquiry *inquiry, struct buf *advice)
{
    if (!can_set(inquiry, DYNAMIC_ALLOCATION)) {
        buf_add_text(advice,
                     "Give the cluster more workers at its start, or take them from a pool.");
        return;
    }
    if (is_on(inquiry, DYNAMIC_ALLOCATION)) {
        buf_add_text(advice, "Start with the executors that the work needs: ");
        raise_setting(advice, inquiry, INITIAL_EXECUTORS);
        if (setting_given(&inquiry->site, BACKLOG_TIMEOUT)) {
            buf_add_text(advice, ", or shorten ");
            name_setting(advice, inquiry, BACKLOG_TIMEOUT);
        }
        buf_add_text(advice, ". ");
    }
    if (inquiry->site.manager == MANAGER_KUBERNETES) {
        buf_add_text(advice, "Check how long the pods wait for a node and for their image. If "
                             "they come a few at a time, ");
        raise_setting(advice, inquiry, POD_BATCH_SIZE);
        buf_add_char(advice, '.');
    } else if (inquiry->site.manager == MANAGER_YARN) {
        buf_printf(advice, "Check whether the queue %s had room at that time.",
                   text_or(inquiry->facts->app.queue, "default"));
    } else {
        buf_add_text(advice, "Check whether the cluster had room at that time.");
    }
}

static void explain_slow_start(const struct inquiry *inquiry, const struct suspect *suspect,
                               struct wording *out)
{
    const int64_t *figures = suspect->figures;
    int64_t duration_ms = inquiry->facts->app.duration_ms;

    buf_printf(&out->evidence,
               "Waiting for executors cost %s of the application's %s (%" PRId64 " %%). ",
               human_duration(figures[START_TOTAL_MS]).text, human_duration(duration_ms).text,
               percent_of(figures[START_TOTAL_MS], duration_ms));
    name_stage(&out->evidence, inquiry, suspect->stage);
    buf_printf(&out->evidence, " lost %s: it began on %" PRId64 " slot%s and ended on %" PRId64 ".",
               human_duration(figures[START_LONGEST_MS]).text, figures[START_SLOTS_BEFORE],
               plural(figures[START_SLOTS_BEFORE]), figures[START_SLOTS_AFTER]);
    advise_earlier_executors(inquiry, &out->advice);
}

static const struct rule fetch_wait_rule = {"fetch_wait", explain_fetch_wait, COST_OF_WORK,
                                            .at_any_cost = false};
static const struct rule slow_start_rule = {"slow_start", explain_slow_start, COST_OF_IDLENESS,
                                            .at_any_cost = true};

static void search_fetches(struct inquiry *inquiry)
{
    const struct stage_fact *fact = inquiry->facts->stages.items;

    VEC_EACH (stage, inquiry->app->stages) {
        for (const struct stage_attempt *at = (*stage)->attempts; at; at = at->next, fact++) {
            double wait_ms = amount(at->totals.sum[TASK_FETCH_WAIT_MS]);

            if (wait_ms >= FETCH_WAIT_FLOOR_MS &&
                100 * wait_ms >= FETCH_WAIT_PERCENT * amount(fact->task_time_ms))
                suspect_add(inquiry, &fetch_wait_rule, fact, share_of_stage(fact, wait_ms))
                    ->subject = at->totals.sum;
        }
    }
}

static int64_t slots_at(const slot_timeline *slots, int64_t time_ms)
{
    return value_or(slots_between(slots, time_ms, checked_add(time_ms, 1)), 0);
}

/* How much sooner the stage would have ended, had its last slots been there from `from_ms` on. */
static double time_lost(const slot_timeline *slots, const struct stage_fact *stage, int64_t from_ms,
                        int64_t end_ms)
{
    double before = amount(slots_at(slots, from_ms)), length_ms = (double)end_ms - (double)from_ms;
    double wanted = fmin(amount(slots_at(slots, end_ms - 1)), amount(stage->tasks));
    double waited_ms = amount(stage->wait_ms) - ((double)from_ms - (double)stage->start_ms);

    if (before >= wanted)
        return 0;
    return fmax(length_ms - slot_ms_between(slots, from_ms, end_ms) / wanted,
                before == 0 ? fmin(waited_ms, length_ms) : 0);
}

static void search_starts(struct inquiry *inquiry)
{
    slot_timeline slots = slot_timeline_of(inquiry->app);
    const struct stage_fact *worst = NULL;
    double total_ms = 0, longest_ms = 0;
    int64_t counted_until_ms = NO_VALUE;

    VEC_EACH (stage, inquiry->facts->stages) {
        if (stage->start_ms == NO_VALUE || stage->duration_ms <= 0)
            continue;

        int64_t from_ms = MAX(stage->start_ms, counted_until_ms);
        int64_t end_ms = checked_add(stage->start_ms, stage->duration_ms);
        double lost_ms = from_ms < end_ms ? time_lost(&slots, stage, from_ms, end_ms) : 0;

        if (lost_ms <= 0)
            continue;
        counted_until_ms = end_ms;
        total_ms += lost_ms;
        if (lost_ms > longest_ms) {
            longest_ms = lost_ms;
            worst = stage;
        }
    }
    if (worst && total_ms >= SLOW_START_FLOOR_MS &&
        100 * total_ms >= SLOW_START_PERCENT * amount(inquiry->facts->app.duration_ms)) {
        struct suspect *suspect = suspect_add(inquiry, &slow_start_rule, worst,
                                              (struct symptom){true, number_round(total_ms), 0});
        int64_t *figures = suspect->figures;

        figures[START_TOTAL_MS] = suspect->wall_ms;
        figures[START_LONGEST_MS] = number_round(longest_ms);
        figures[START_SLOTS_BEFORE] = slots_at(&slots, worst->start_ms);
        figures[START_SLOTS_AFTER] =
            slots_at(&slots, checked_add(worst->start_ms, worst->duration_ms - 1));
        suspect->indirect_core_ms = number_round(total_ms * amount(figures[START_SLOTS_AFTER]) *
                                                 task_cores_in(inquiry, worst));
    }
    VEC_RELEASE(slots);
}

void search_waits(struct inquiry *inquiry)
{
    search_fetches(inquiry);
    /* A log that lost events may lack the executors that were there. */
    if (!inquiry->app->losses && !runs_locally(inquiry))
        search_starts(inquiry);
}
