/* driver_gap, idle_cores and oversized_memory: what the application held and did not use. */
#include <math.h>

#include "core/advice/findings/advise.h"
#include "core/advice/findings/failures.h"
#include "core/advice/replay/sizing_advice.h"
#include "core/facts/capacity.h"
#include "core/facts/unseen.h"

struct period {
    int64_t start_ms, end_ms;
    const struct job *job; /* or NULL */
};

typedef VEC(struct period) period_list;

/* The times at which no job ran. */
struct gaps {
    double total_ms, slot_ms, longest_ms;
    struct period longest; /* its job is the one that ended it */
};

enum { GAP_TOTAL_MS, GAP_LONGEST_MS, GAP_START_MS };
enum { IDLE_UNSEEN_MS, IDLE_EXPLAINED_MS };
enum { HEAP_BYTES };

/* Whether the query wrote files, and all its jobs had ended by then. */
static bool only_commit_was_left(const struct inquiry *inquiry, int64_t sql_id, int64_t time_ms)
{
    const struct query *query = app_find_query(inquiry->app, sql_id);
    const struct query_fact *fact = facts_find_query(inquiry->facts, sql_id);

    if (!query || !fact || fact->output_bytes <= 0)
        return false;
    VEC_EACH (job, query->jobs)
        if (value_or((*job)->end_ms, INT64_MAX) > time_ms)
            return false;
    return true;
}

static void explain_gap(const struct inquiry *inquiry, const struct suspect *suspect,
                        struct wording *out)
{
    const struct app_fact *app = &inquiry->facts->app;
    const struct job *next = suspect->subject;
    int64_t total_ms = suspect->figures[GAP_TOTAL_MS];
    bool at_start = suspect->figures[GAP_START_MS] == app->start_ms;

    buf_printf(&out->evidence, "No job ran for %s of the application's %s (%" PRId64 " %%)",
               human_duration(total_ms).text, human_duration(app->duration_ms).text,
               percent_of(total_ms, app->duration_ms));
    if (next || !at_start)
        buf_printf(&out->evidence, "; the longest gap, %s, came ",
                   human_duration(suspect->figures[GAP_LONGEST_MS]).text);
    if (next)
        buf_printf(&out->evidence, "before job %" PRId64, next->id);
    else if (!at_start)
        buf_add_text(&out->evidence, "after the last job");
    buf_add_char(&out->evidence, '.');
    if (only_commit_was_left(inquiry, suspect->sql_id, suspect->figures[GAP_START_MS]))
        buf_add_text(&out->advice,
                     "The query's tasks were done, and the driver was committing their files, "
                     "which on an object store copies each one. Write fewer files and partitions, "
                     "or use the store's own committer or a table format like Delta or Iceberg.");
    else if (suspect->sql_id != NO_VALUE)
        buf_add_text(&out->advice,
                     "The driver was busy with this query: planning, listing files or "
                     "committing output. Read and write fewer files and partitions, or "
                     "cut a long plan with a checkpoint.");
    else if (at_start)
        buf_add_text(&out->advice, "Create the Spark session only when there is work for it, and "
                                   "check how long the executors take to start.");
    else if (!next)
        buf_add_text(&out->advice, "Stop the Spark session as soon as its work is done.");
    else
        buf_add_text(&out->advice,
                     "Move the driver's own work (loops over collected rows, calls to "
                     "other systems) into tasks, or submit independent jobs at once.");
}

static void advise_fewest_cores(const struct inquiry *inquiry, struct buf *advice,
                                struct size_setting size)
{
    static const char *const starts[] = {STARTING_EXECUTORS};

    if (!size.name && !runs_locally(inquiry)) {
        buf_printf(advice, "Give the cluster %" PRId64 " worker%s", size.executors,
                   plural(size.executors));
        return;
    }
    buf_add_text(advice, "Set ");
    name_setting(advice, inquiry, text_or(size.name, MASTER));
    buf_printf(advice, size.name ? " to %" PRId64 : " to local[%" PRId64 "]", size.value);
    for (size_t i = 0; text_equal(size.name, MAX_EXECUTORS) && i < ARRAY_LEN(starts); i++)
        if (setting_amount(&inquiry->site, starts[i]) > size.value)
            buf_printf(advice, " and %s no higher", starts[i]);
}

static void advise_smaller_cluster(const struct inquiry *inquiry, struct buf *advice)
{
    const struct app_fact *app = &inquiry->facts->app;
    struct size_setting size = sizing_setting(inquiry->app, app, &inquiry->site);
    bool has_minimum =
        text_equal(size.name, MAX_EXECUTORS) && setting_amount(&inquiry->site, MIN_EXECUTORS) > 0;

    if (sizing_saves(app)) {
        advise_fewest_cores(inquiry, advice, size);
    } else if (size.name) {
        lower_setting(advice, inquiry, has_minimum ? MIN_EXECUTORS : size.name);
    } else if (runs_locally(inquiry)) {
        buf_add_text(advice, "Ask for fewer cores in ");
        name_setting(advice, inquiry, MASTER);
    } else {
        buf_add_text(advice, "Give the cluster fewer workers");
    }
}

/* Ways to give executors back while they are idle. False if there is none. */
static bool advise_scaling(const struct inquiry *inquiry, struct buf *advice, const char *joint)
{
    /* An executor may go only if its shuffle files can do without it, or are tracked. */
    const char *keeper = can_set(inquiry, SHUFFLE_TRACKING) && !is_on(inquiry, SHUFFLE_SERVICE)
                             ? SHUFFLE_TRACKING
                             : SHUFFLE_SERVICE;

    if (runs_locally(inquiry))
        return false;
    if (!can_set(inquiry, DYNAMIC_ALLOCATION)) {
        buf_printf(advice, "%slet the cluster scale and end sooner", joint);
    } else if (is_on(inquiry, DYNAMIC_ALLOCATION)) {
        buf_printf(advice, "%sshorten ", joint);
        name_setting(advice, inquiry, IDLE_TIMEOUT);
        buf_add_text(advice, "; an executor with cached data is never released by default");
    } else if (can_set(inquiry, keeper) && !has_barrier_stage(inquiry->app) &&
               !inquiry->app->streaming) {
        /* Spark refuses barrier stages under it, and a stream is never idle enough. */
        buf_add_text(advice, joint);
        turn_on_settings(advice, inquiry, NAMES(DYNAMIC_ALLOCATION, keeper));
    } else {
        return false;
    }
    return true;
}

static void advise_idle(const struct inquiry *inquiry, struct buf *advice)
{
    const struct app_fact *app = &inquiry->facts->app;

    if (app->interactive)
        buf_add_text(advice, "Close the session when it is not in use. ");
    if (app->interactive && runs_locally(inquiry)) {
        buf_add_text(advice, "In local mode it reserves no cores, so this matters only if the "
                             "machine is paid for by the hour.");
        return;
    }
    if (app->fewest_cores == NO_VALUE || sizing_saves(app)) {
        advise_smaller_cluster(inquiry, advice);
        advise_scaling(inquiry, advice, ", or ");
    } else {
        buf_add_text(advice, "A smaller cluster would slow the run, so ");
        if (!advise_scaling(inquiry, advice, ""))
            buf_add_text(advice, "shorten the parts of it that use few cores");
    }
    buf_add_char(advice, '.');
    if (app->fewest_cores == NO_VALUE && !app->no_sizing_reason)
        buf_add_text(advice, " --what-if-cores predicts the run on other sizes.");
}

static void explain_idle(const struct inquiry *inquiry, const struct suspect *suspect,
                         struct wording *out)
{
    const struct app_fact *app = &inquiry->facts->app;

    buf_printf(
        &out->evidence,
        "Tasks used %s of the %s of core time held (%" PRId64 " %%), on up to %" PRId64 " core%s.",
        human_duration(app->core_ms_used).text, human_duration(app->core_ms_held).text,
        percent_of(app->core_ms_used, app->core_ms_held), app->peak_cores, plural(app->peak_cores));
    if (suspect->figures[IDLE_UNSEEN_MS] > 0)
        buf_printf(&out->evidence, " Tasks whose end is not in the log used at most %s more.",
                   human_duration(suspect->figures[IDLE_UNSEEN_MS]).text);
    if (suspect->figures[IDLE_EXPLAINED_MS] > 0)
        buf_printf(&out->evidence, " Of the idle time, %s is counted under other findings.",
                   human_duration(suspect->figures[IDLE_EXPLAINED_MS]).text);
    if (sizing_saves(app)) {
        buf_add_char(&out->evidence, ' ');
        sizing_describe_saving(app, &out->evidence);
    }
    advise_idle(inquiry, &out->advice);
}

int64_t enough_heap_bytes(const struct app *app, const struct executor *fullest)
{
    double bytes = amount(fullest->peak_heap_bytes) * (100 + HEAP_HEADROOM_PERCENT) / 100;

    if (app->gpu_plugin)
        bytes = fmax(bytes, amount(fullest->cores) * GPU_HEAP_BYTES_PER_CORE);
    return number_round(ceil(bytes / GIB) * GIB);
}

static void explain_heap(const struct inquiry *inquiry, const struct suspect *suspect,
                         struct wording *out)
{
    int64_t peak = suspect->executor->peak_heap_bytes, heap = suspect->figures[HEAP_BYTES];

    buf_printf(&out->evidence,
               "No executor was seen to use more than %s of its %s heap (%" PRId64 " %%).",
               human_bytes(peak).text, human_bytes(heap).text, percent_of(peak, heap));
    if (inquiry->site.on_databricks) {
        buf_add_text(&out->advice, "A worker is paid for whole, so choose a type with less memory "
                                   "for each core. Shrink its heap");
    } else {
        lower_setting(&out->advice, inquiry, heap_setting(&inquiry->site));
    }
    buf_printf(&out->advice,
               " in steps towards %" PRId64 "g; the heap is only sampled, so peaks can hide.",
               enough_heap_bytes(inquiry->app, suspect->executor) / GIB);
}

static const struct rule gap_rule = {"driver_gap", explain_gap, COST_OF_IDLENESS,
                                     .leaves_cores_idle = true, .at_any_cost = true};
static const struct rule idle_rule = {"idle_cores", explain_idle, COST_OF_IDLENESS,
                                      .at_any_cost = true};
const struct rule heap_rule = {"oversized_memory", explain_heap, COST_OF_IDLENESS,
                               .at_any_cost = true};

static int by_start(const void *a, const void *b)
{
    const struct period *x = a, *y = b;

    if (x->start_ms != y->start_ms)
        return COMPARE(x->start_ms, y->start_ms);
    return COMPARE(x->job ? x->job->id : INT64_MAX, y->job ? y->job->id : INT64_MAX);
}

/* What has no end runs to the end. Stages stand in for jobs without times. */
static period_list busy_periods(const struct app *app)
{
    period_list busy = {0};

    VEC_EACH (job, app->jobs)
        if ((*job)->start_ms != NO_VALUE)
            VEC_PUSH(busy,
                     (struct period){(*job)->start_ms, value_or((*job)->end_ms, INT64_MAX), *job});
    VEC_EACH (stage, app->stages) {
        const struct job *job = (*stage)->job;

        if (job && job->start_ms != NO_VALUE)
            continue;
        for (const struct stage_attempt *at = (*stage)->attempts; at; at = at->next) {
            int64_t start_ms = value_or(at->submitted_ms, at->first_launch_ms);

            if (start_ms != NO_VALUE)
                VEC_PUSH(busy,
                         (struct period){start_ms, value_or(at->completed_ms, INT64_MAX), job});
        }
    }
    VEC_SORT(busy, by_start);
    return busy;
}

static void add_gap(struct gaps *gaps, const slot_timeline *slots, struct period gap)
{
    double length_ms = (double)gap.end_ms - (double)gap.start_ms;

    if (length_ms <= 0)
        return;
    gaps->total_ms += length_ms;
    gaps->slot_ms += slot_ms_between(slots, gap.start_ms, gap.end_ms);
    if (length_ms > gaps->longest_ms) {
        gaps->longest_ms = length_ms;
        gaps->longest = gap;
    }
}

static struct gaps find_gaps(const struct inquiry *inquiry)
{
    const struct app_fact *app = &inquiry->facts->app;
    period_list busy = busy_periods(inquiry->app);
    slot_timeline slots = slot_timeline_of(inquiry->app);
    int64_t idle_from_ms = app->start_ms, end_ms = checked_add(app->start_ms, app->duration_ms);
    bool lacks_jobs = log_lacks_jobs(inquiry->app);
    struct gaps gaps = {0};

    VEC_EACH (period, busy) {
        if (pause_is_certain(inquiry->app, period->job, lacks_jobs))
            add_gap(&gaps, &slots,
                    (struct period){idle_from_ms, MIN(period->start_ms, end_ms), period->job});
        idle_from_ms = MAX(idle_from_ms, MAX(period->start_ms, period->end_ms));
    }
    if (pause_is_certain(inquiry->app, NULL, lacks_jobs))
        add_gap(&gaps, &slots, (struct period){idle_from_ms, end_ms, NULL});
    VEC_RELEASE(busy);
    VEC_RELEASE(slots);
    return gaps;
}

/* The innermost query that was open in the middle of the period. */
static int64_t query_during(const struct facts *facts, struct period period)
{
    int64_t middle_ms = period.start_ms / 2 + period.end_ms / 2, id = NO_VALUE;

    VEC_EACH (query, facts->queries)
        if (query->start_ms != NO_VALUE && query->start_ms <= middle_ms &&
            middle_ms < query->end_ms)
            id = query->id;
    return id;
}

/* A shell waits for its user and a stream for its trigger, which is no work of the driver's. */
static void search_gaps(struct inquiry *inquiry)
{
    const struct app_fact *app = &inquiry->facts->app;

    if (app->interactive || inquiry->app->streaming || app->duration_ms < DRIVER_GAP_FLOOR_MS)
        return;

    struct gaps gaps = find_gaps(inquiry);

    if (gaps.total_ms < DRIVER_GAP_FLOOR_MS ||
        100 * gaps.total_ms < DRIVER_GAP_PERCENT * amount(app->duration_ms))
        return;

    struct symptom cost = {true, number_round(gaps.total_ms), number_round(gaps.slot_ms)};
    struct suspect *suspect = suspect_add(inquiry, &gap_rule, NULL, cost);

    suspect->sql_id = query_during(inquiry->facts, gaps.longest);
    suspect->subject = gaps.longest.job;
    suspect->figures[GAP_TOTAL_MS] = cost.wall_ms;
    suspect->figures[GAP_LONGEST_MS] = number_round(gaps.longest_ms);
    suspect->figures[GAP_START_MS] = gaps.longest.start_ms;
}

static void search_idle_cores(struct inquiry *inquiry)
{
    struct app_fact at_most = inquiry->facts->app;
    int64_t unseen_ms = unseen_core_ms(inquiry->facts, inquiry->app);

    at_most.core_ms_used = add_present(at_most.core_ms_used, unseen_ms);
    if (unseen_ms == NO_VALUE || !has_idle_cores(&at_most))
        return;

    double idle_ms = amount(at_most.core_ms_held) - amount(at_most.core_ms_used), explained_ms = 0;

    VEC_EACH (other, inquiry->suspects) {
        /* A stream that is behind should use its idle cores, not give them up. */
        if (other->rule == &lag_rule)
            return;
        if (other->rule->leaves_cores_idle)
            explained_ms = fmin(explained_ms + amount(other->core_ms), idle_ms);
    }

    struct suspect *suspect = suspect_add(inquiry, &idle_rule, NULL, (struct symptom){0});

    suspect->core_ms = number_round(idle_ms - explained_ms);
    suspect->figures[IDLE_UNSEEN_MS] = unseen_ms;
    suspect->figures[IDLE_EXPLAINED_MS] = number_round(explained_ms);
}

static void search_unused_heap(struct inquiry *inquiry)
{
    int64_t heap = setting_amount(&inquiry->site, EXECUTOR_MEMORY);
    const struct executor *fullest = NULL;

    VEC_EACH (other, inquiry->suspects)
        if (other->rule == &oom_rule || other->rule == &spill_rule || other->rule == &gc_rule ||
            other->rule == &loss_rule)
            return;
    /* Executors of other resource profiles have heaps of other sizes. */
    VEC_EACH (entry, inquiry->app->executors)
        if (!text_equal((*entry)->id, DRIVER_EXECUTOR_ID) && (*entry)->resource_profile_id <= 0 &&
            (*entry)->peak_heap_bytes > (fullest ? fullest->peak_heap_bytes : 0))
            fullest = *entry;
    if (!fullest || inquiry->facts->app.log_gaps ||
        inquiry->facts->app.task_time_ms < UNUSED_HEAP_FLOOR_TASK_MS)
        return;

    double unused = amount(heap) - amount(fullest->peak_heap_bytes);

    if (unused >= UNUSED_HEAP_FLOOR_BYTES && 100 * unused >= UNUSED_HEAP_PERCENT * amount(heap) &&
        enough_heap_bytes(inquiry->app, fullest) < heap) {
        struct suspect *suspect = suspect_add(inquiry, &heap_rule, NULL, (struct symptom){0});

        suspect->executor = fullest;
        suspect->figures[HEAP_BYTES] = heap;
    }
}

void search_cluster(struct inquiry *inquiry)
{
    search_gaps(inquiry);
    search_idle_cores(inquiry);
    search_unused_heap(inquiry);
}
