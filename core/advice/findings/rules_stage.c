/* skew, spill, gc, small_tasks and slow_host: what the tasks' figures show. */
#include <math.h>

#include "core/advice/findings/advise.h"
#include "core/advice/findings/plan_lookup.h"

static void advise_skewed_join(const struct inquiry *inquiry, const struct stage_fact *stage,
                               struct buf *advice)
{
    if (!can_set(inquiry, SKEW_JOIN)) {
        buf_add_text(advice, "Spark cannot split this skewed join by itself.");
    } else if (!is_on(inquiry, ADAPTIVE) || !is_on(inquiry, SKEW_JOIN)) {
        turn_on_settings(advice, inquiry, NAMES(ADAPTIVE, SKEW_JOIN));
        buf_add_text(advice, ", which splits skewed joins.");
    } else if (stage->longest_bytes < setting_amount(&inquiry->site, SKEW_JOIN_THRESHOLD)) {
        lower_setting(advice, inquiry, SKEW_JOIN_THRESHOLD);
        buf_printf(advice, " below this task's %s, so that Spark splits it.",
                   human_bytes(stage->longest_bytes).text);
    } else if (can_turn_on(inquiry, FORCE_SKEW_JOIN)) {
        turn_on_settings(advice, inquiry, NAMES(FORCE_SKEW_JOIN));
        buf_add_text(advice, ", which splits it even at the price of a shuffle.");
    } else {
        buf_add_text(advice, "Adaptive execution did not split this join.");
    }
    buf_add_text(advice, " In the query: filter out null or default join keys, salt the frequent "
                         "ones, or broadcast the smaller side.");
}

static void advise_speculation(const struct inquiry *inquiry, struct buf *advice)
{
    if (can_turn_on(inquiry, SPECULATION) && !has_barrier_stage(inquiry->app))
        buf_add_text(advice, " With " SPECULATION "=true, Spark runs such tasks again elsewhere.");
}

static void advise_uneven_input(const struct inquiry *inquiry, const struct stage_fact *stage,
                                struct buf *advice)
{
    const struct scan_fact *scan = stage_scan(inquiry, stage);

    if (scan && scan->format && !is_text_format(scan->format)) {
        buf_printf(advice,
                   text_equal(scan->format, "jdbc")
                       ? "The ranges of partitionColumn cut %s unevenly. Choose a more even column "
                         "or better bounds, or call repartition() right after the read."
                       : "The rows of %s lie in a few large files or row groups, and a task cannot "
                         "take less than a row group. Write it as more and smaller files, or call "
                         "repartition() right after the read.",
                   table_of(scan));
        return;
    }
    buf_printf(advice,
               "The input is split unevenly. Store %s in even, splittable files (not gzip), or ",
               scan ? table_of(scan) : "it");
    advise_smaller_tasks(advice, inquiry, stage);
    buf_add_char(advice, '.');
}

static void advise_skew(const struct inquiry *inquiry, const struct stage_fact *stage,
                        struct buf *advice)
{
    if (!skew_is_in_data(stage)) {
        buf_add_text(advice,
                     "The task read no more than the others: look for costly rows (a key "
                     "with many matches, a slow function) or a stall in its executor's log.");
        advise_speculation(inquiry, advice);
    } else if (!reads_shuffle(stage)) {
        advise_uneven_input(inquiry, stage, advice);
    } else if (stage_operator(inquiry, stage, "SortMergeJoin") ||
               stage_operator(inquiry, stage, "Shuffled")) {
        advise_skewed_join(inquiry, stage, advice);
    } else if (stage_operator(inquiry, stage, "Window")) {
        buf_add_text(advice, "One key of the window's PARTITION BY holds most of the rows, and no "
                             "setting can split it. Filter it out if it is a null or a default, or "
                             "partition by a finer key.");
    } else {
        buf_add_text(advice,
                     "A few shuffle keys hold most of the rows, and more partitions will not "
                     "split a key. Filter out nulls and defaults, or salt the key and "
                     "aggregate in two steps.");
    }
}

static void explain_skew(const struct inquiry *inquiry, const struct suspect *suspect,
                         struct wording *out)
{
    const struct stage_fact *stage = suspect->stage;

    buf_printf(&out->evidence,
               "Task %" PRId64 " took %s, against %s for the typical one of %" PRId64,
               stage->longest_id, human_duration(stage->task_ms_max).text,
               human_duration(typical_of(stage, stage->task_ms_median, stage->task_ms_max)).text,
               stage->succeeded_tasks);
    if (stage->read_rows_max > 0 || stage->read_bytes_max > 0)
        buf_printf(
            &out->evidence, "; it read %s rows (%s), against %s (%s)",
            human_count(stage->longest_rows).text, human_bytes(stage->longest_bytes).text,
            human_count(typical_of(stage, stage->read_rows_median, stage->read_rows_max)).text,
            human_bytes(typical_of(stage, stage->read_bytes_median, stage->read_bytes_max)).text);
    buf_add_char(&out->evidence, '.');
    advise_skew(inquiry, stage, &out->advice);
}

static void explain_spill(const struct inquiry *inquiry, const struct suspect *suspect,
                          struct wording *out)
{
    const struct stage_fact *stage = suspect->stage;

    buf_printf(&out->evidence,
               "The stage read %s in %" PRId64 " task%s, and spilled %s from memory",
               human_bytes(checked_add(stage->input_bytes, stage->shuffle_read_bytes)).text,
               stage->tasks, plural(stage->tasks), human_bytes(stage->memory_spill_bytes).text);
    if (stage->disk_spill_bytes > 0)
        buf_printf(&out->evidence, " (%s on disk)", human_bytes(stage->disk_spill_bytes).text);
    buf_add_char(&out->evidence, '.');
    if (inquiry->app->gpu_plugin && stage->disk_spill_bytes <= 0) {
        buf_add_text(&out->advice, "With the plugin, that is GPU memory spilled to the host. ");
        advise_gpu_memory(&out->advice, inquiry, stage);
        return;
    }
    if (detect_skew(stage).found && skew_is_in_data(stage)) {
        buf_add_text(&out->advice, "Fix this stage's skew first. Failing that, ");
    } else {
        buf_add_text(&out->advice, "Make the tasks smaller: ");
        advise_smaller_tasks(&out->advice, inquiry, stage);
        buf_add_text(&out->advice, ". Or ");
    }
    raise_setting(&out->advice, inquiry, heap_setting(&inquiry->site));
    buf_add_char(&out->advice, '.');
}

static void explain_gc(const struct inquiry *inquiry, const struct suspect *suspect,
                       struct wording *out)
{
    const struct stage_fact *stage = suspect->stage;

    buf_printf(&out->evidence, "Garbage collection took %s of the tasks' %s (%" PRId64 " %%).",
               human_duration(stage->gc_time_ms).text, human_duration(stage->task_time_ms).text,
               percent_of(stage->gc_time_ms, stage->task_time_ms));
    raise_setting(&out->advice, inquiry, heap_setting(&inquiry->site));
    buf_add_text(&out->advice, ", cache less, or make the tasks smaller: ");
    advise_smaller_tasks(&out->advice, inquiry, stage);
    buf_add_char(&out->advice, '.');
}

static void advise_larger_tasks(const struct inquiry *inquiry, const struct stage_fact *stage,
                                struct buf *advice)
{
    bool reads_nothing = !reads_shuffle(stage) && stage->input_bytes <= 0;

    if (stage->sql_id == NO_VALUE || reads_nothing) {
        buf_add_text(advice, "Ask for fewer partitions in the code, or coalesce() them");
        if (stage->sql_id == NO_VALUE && reads_nothing && inquiry->facts->queries.len &&
            can_set(inquiry, LISTING_PARALLELISM)) {
            buf_add_text(advice,
                         ". If this is Spark listing a table's directories, one to a task, ");
            lower_setting(advice, inquiry, LISTING_PARALLELISM);
        }
    } else if (!reads_shuffle(stage)) {
        buf_add_text(advice, "Compact the input into larger files");
        if (can_set(inquiry, SPLIT_SIZE)) {
            buf_add_text(advice, ", or ");
            raise_setting(advice, inquiry, SPLIT_SIZE);
        }
    } else {
        lower_setting(advice, inquiry, partitions_setting(inquiry));
        if (inquiry->app->streaming) {
            buf_add_text(advice, "; a stream with state needs a new checkpoint for that");
        } else if (can_turn_on(inquiry, ADAPTIVE) || can_turn_on(inquiry, COALESCE)) {
            buf_add_text(advice, ", or ");
            turn_on_settings(advice, inquiry, NAMES(ADAPTIVE, COALESCE));
            buf_add_text(advice, " to merge small partitions");
        } else {
            buf_add_text(advice, ", or the number given to repartition()");
        }
    }
    buf_add_char(advice, '.');
}

static void explain_small_tasks(const struct inquiry *inquiry, const struct suspect *suspect,
                                struct wording *out)
{
    const struct stage_fact *stage = suspect->stage;

    buf_printf(&out->evidence, "%" PRId64 " tasks took a median of %s each and read a median of %s",
               stage->succeeded_tasks, human_duration(stage->task_ms_median).text,
               human_bytes(stage->read_bytes_median).text);
    if (stage->slots > 0)
        buf_printf(&out->evidence, ", on %" PRId64 " slot%s", stage->slots, plural(stage->slots));
    buf_add_char(&out->evidence, '.');
    advise_larger_tasks(inquiry, stage, &out->advice);
}

static void explain_slow_host(const struct inquiry *inquiry, const struct suspect *suspect,
                              struct wording *out)
{
    const struct host_fact *host = suspect->subject;

    buf_printf(&out->evidence,
               "%" PRId64 " tasks on %s took %.1f times as long as like tasks on the other hosts, "
               "%s more in all.",
               host->compared_tasks, host->name, decimal_to_double(host->slowness),
               human_duration(host->excess_ms).text);
    buf_add_text(&out->advice, "Check the host's disks, network and other load, or take it out of "
                               "the cluster.");
    advise_speculation(inquiry, &out->advice);
}

const struct rule skew_rule = {"skew", explain_skew, COST_OF_WORK, .leaves_cores_idle = true};
const struct rule spill_rule = {"spill", explain_spill, COST_OF_WORK, .at_any_cost = false};
const struct rule gc_rule = {"gc", explain_gc, COST_OF_WORK, .at_any_cost = false};
static const struct rule small_tasks_rule = {"small_tasks", explain_small_tasks, COST_OF_WORK,
                                             .at_any_cost = false};
static const struct rule slow_host_rule = {"slow_host", explain_slow_host, COST_OF_WORK,
                                           .at_any_cost = false};

static struct symptom detect_small_tasks(const struct stage_fact *stage)
{
    double tasks = amount(stage->succeeded_tasks);
    double launching_ms = fmax(amount(stage->task_time_ms) - amount(stage->run_time_ms), 0);
    struct symptom small = share_of_stage(stage, launching_ms + tasks * SMALL_TASK_SETUP_MS);

    small.found = tasks >= SMALL_TASKS_STAGE_FLOOR &&
                  tasks >= SMALL_TASKS_PER_SLOT * amount(stage->slots) &&
                  stage->task_ms_median <= SMALL_TASKS_MEDIAN_MS &&
                  stage->read_bytes_median <= SMALL_TASKS_MEDIAN_BYTES;
    return small;
}

static void suspect_if_found(struct inquiry *inquiry, const struct rule *rule,
                             const struct stage_fact *stage, struct symptom symptom)
{
    if (symptom.found)
        suspect_add(inquiry, rule, stage, symptom);
}

/* Fills `slow_hosts`, by name. */
static void search_hosts(struct inquiry *inquiry, struct text_map *slow_hosts)
{
    VEC_EACH (host, inquiry->facts->hosts) {
        struct symptom slow = detect_slow_host(inquiry->facts, host);

        if (slow.found) {
            struct suspect *suspect = suspect_add(inquiry, &slow_host_rule, NULL, slow);

            suspect->host = host->name;
            suspect->subject = host;
            text_map_put(slow_hosts, str_of(host->name), host);
        }
    }
}

void search_stages(struct inquiry *inquiry)
{
    struct text_map slow_hosts = {0};
    double small_tasks = 0;

    search_hosts(inquiry, &slow_hosts);
    VEC_EACH (stage, inquiry->facts->stages) {
        struct symptom skew = detect_skew(stage);

        if (skew.found && (skew_is_in_data(stage) || !stage->longest_host ||
                           !text_map_get(&slow_hosts, str_of(stage->longest_host))))
            suspect_add(inquiry, &skew_rule, stage, skew)->host = stage->longest_host;
        suspect_if_found(inquiry, &spill_rule, stage, detect_spill(stage));
        suspect_if_found(inquiry, &gc_rule, stage, detect_gc(stage));
        if (detect_small_tasks(stage).found)
            small_tasks += amount(stage->succeeded_tasks);
    }
    if (small_tasks >= SMALL_TASKS_FLOOR)
        VEC_EACH (stage, inquiry->facts->stages)
            suspect_if_found(inquiry, &small_tasks_rule, stage, detect_small_tasks(stage));
    text_map_release(&slow_hosts);
}
