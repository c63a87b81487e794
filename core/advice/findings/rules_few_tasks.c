/* few_tasks: a long stage that leaves most of the free slots empty, and what makes it so narrow. */
#include <math.h>

#include "core/advice/findings/advise.h"
#include "core/advice/findings/plan_lookup.h"
#include "core/facts/plan_words.h"

enum { FREE_SLOTS };

enum narrowing {
    NARROWED_UNSEEN, /* the plan does not show why */
    NARROWED_BY_COALESCE,
    NARROWED_BY_REPARTITION,
    NARROWED_BY_WINDOW,
    NARROWED_BY_GATHERING,
    NARROWED_BY_JDBC,
};

static enum narrowing narrowing_of(const struct inquiry *inquiry, const struct stage_fact *stage)
{
    const struct plan_node *source = stage_source(inquiry, stage);
    const struct plan_node *coalesce = stage_operator(inquiry, stage, "Coalesce");

    if (coalesce && text_ends_with(coalesce->name, "Coalesce") &&
        !text_contains(coalesce->name, "Shuffle"))
        return NARROWED_BY_COALESCE;
    if (is_sized_by_code(source))
        return NARROWED_BY_REPARTITION;
    if (source && text_contains_any(source->description, NAMES("SinglePartition", "singlepart")))
        return stage_operator(inquiry, stage, "Window") ? NARROWED_BY_WINDOW
                                                        : NARROWED_BY_GATHERING;
    return stage_operator(inquiry, stage, "JDBCRelation") ? NARROWED_BY_JDBC : NARROWED_UNSEEN;
}

/* Spark cuts the files that it can split so that every slot gets some. */
static void advise_on_files(const struct inquiry *inquiry, const struct stage_fact *stage,
                            const struct scan_fact *scan, struct buf *advice)
{
    bool is_large = amount(scan->bytes) / amount(stage->succeeded_tasks) >
                    amount(setting_amount(&inquiry->site, FILE_OPEN_COST));

    if (is_large && is_text_format(scan->format) &&
        (scan->files == NO_VALUE || scan->files >= stage->succeeded_tasks)) {
        buf_printf(advice,
                   "The files of %s cannot be split, as happens with gzip and multiLine. Store "
                   "them as more files or as Parquet, or call repartition() right after the read.",
                   table_of(scan));
        return;
    }
    buf_printf(advice, "Call repartition() right after reading %s", table_of(scan));
    if (is_large && !text_equal(scan->format, "iceberg") && can_set(inquiry, SPLIT_SIZE)) {
        buf_add_text(advice, ", or ");
        lower_setting(advice, inquiry, SPLIT_SIZE);
    }
    buf_add_char(advice, '.');
}

static void advise_wider_stage(const struct inquiry *inquiry, const struct suspect *suspect,
                               struct buf *advice)
{
    const struct stage_fact *stage = suspect->stage;
    const struct scan_fact *scan = stage_scan(inquiry, stage);
    int64_t tasks = stage->succeeded_tasks, slots = suspect->figures[FREE_SLOTS];

    switch (narrowing_of(inquiry, stage)) {
    case NARROWED_BY_COALESCE:
        buf_printf(advice,
                   "coalesce(%" PRId64 ") also squeezes the work before it into so few tasks. "
                   "Remove it or, if the output must be that few files, use repartition(%" PRId64
                   ").",
                   tasks, tasks);
        break;
    case NARROWED_BY_REPARTITION:
        buf_printf(advice,
                   "The code asks for repartition(%" PRId64 "). Remove that or ask for about "
                   "%" PRId64 "; if so few files are needed, join them after the write.",
                   tasks, slots);
        break;
    case NARROWED_BY_WINDOW:
        buf_add_text(advice, "A window without PARTITION BY brings all rows to one task. Give it "
                             "a key, or number the rows with zipWithIndex().");
        break;
    case NARROWED_BY_GATHERING:
        buf_add_text(advice, "A limit, repartition(1) or an aggregate without a key brings all "
                             "rows to one task. Call repartition() after it, or do the costly "
                             "work before it.");
        break;
    case NARROWED_BY_JDBC:
        buf_printf(advice,
                   "Read %s over several connections: give the JDBC source partitionColumn, "
                   "lowerBound, upperBound and a numPartitions of up to %" PRId64 ".",
                   table_of(scan), slots);
        break;
    case NARROWED_UNSEEN:
        if (scan && !reads_shuffle(stage)) {
            advise_on_files(inquiry, stage, scan, advice);
        } else if (reads_shuffle(stage)) {
            advise_smaller_tasks(advice, inquiry, stage);
            buf_printf(advice, ", for %" PRId64 " tasks or more.", slots);
        } else if (inquiry->app->streaming) {
            buf_printf(advice,
                       "Give the stream's source %" PRId64 " partitions or more (minPartitions for "
                       "Kafka), or call repartition() right after it.",
                       slots);
        } else {
            buf_printf(advice, "Give its input %" PRId64 " partitions or more, or repartition().",
                       slots);
        }
        break;
    }
}

static void name_output(struct buf *out, const struct inquiry *inquiry,
                        const struct stage_fact *stage)
{
    const struct query *query = app_find_query(inquiry->app, stage->sql_id);

    for (size_t id = 0; query && stage->output_bytes > 0 && id < query->plan.nnodes; id++) {
        struct str path = words_after(str_of(query->plan.nodes[id].description),
                                      "InsertIntoHadoopFsRelationCommand ");

        if (path.len) {
            buf_printf(out, " It wrote %s to ", human_bytes(stage->output_bytes).text);
            quote_plan(out, words_until(path, ", "));
            buf_add_char(out, '.');
            return;
        }
    }
}

static void explain_few_tasks(const struct inquiry *inquiry, const struct suspect *suspect,
                              struct wording *out)
{
    const struct stage_fact *stage = suspect->stage;
    int64_t tasks = stage->succeeded_tasks;

    name_stage(&out->evidence, inquiry, stage);
    buf_printf(&out->evidence, " ran %" PRId64 " task%s for %s, where %" PRId64 " could have run",
               tasks, plural(tasks), human_duration(stage->active_ms).text,
               suspect->figures[FREE_SLOTS]);
    if (stage->read_bytes_median > 0)
        buf_printf(&out->evidence, "; %s read %s", tasks == 1 ? "it" : "each",
                   human_bytes(stage->read_bytes_median).text);
    if (detect_spill(stage).found)
        buf_printf(&out->evidence, ", and %s spilled", human_bytes(stage->memory_spill_bytes).text);
    buf_add_char(&out->evidence, '.');
    name_output(&out->evidence, inquiry, stage);
    advise_wider_stage(inquiry, suspect, &out->advice);
}

static const struct rule few_tasks_rule = {"few_tasks", explain_few_tasks, COST_OF_WORK,
                                           .leaves_cores_idle = true};

/* The running sum of all stages' task time, each spread evenly over its stage. */
struct load_step {
    int64_t time_ms;
    double slots;   /* busy from here on; while the steps are collected, the change in that */
    double work_ms; /* before here */
};

typedef VEC(struct load_step) load_timeline;

static int64_t first_launch_ms(const struct stage_fact *stage)
{
    return checked_add(stage->start_ms, value_or(stage->wait_ms, 0));
}

static int by_time(const void *a, const void *b)
{
    const struct load_step *x = a, *y = b;

    return x->time_ms != y->time_ms ? COMPARE(x->time_ms, y->time_ms) : COMPARE(x->slots, y->slots);
}

static load_timeline load_of(const struct facts *facts)
{
    load_timeline load = {0};

    VEC_EACH (stage, facts->stages) {
        if (stage->start_ms == NO_VALUE || stage->active_ms <= 0)
            continue;

        double slots = amount(stage->task_time_ms) / amount(stage->active_ms);
        int64_t from_ms = first_launch_ms(stage);

        VEC_PUSH(load, (struct load_step){from_ms, slots, 0});
        VEC_PUSH(load, (struct load_step){checked_add(from_ms, stage->active_ms), -slots, 0});
    }
    VEC_SORT(load, by_time);
    for (struct load_step *step = load.items; step && step + 1 < load.items + load.len; step++) {
        step[1].slots += step->slots;
        step[1].work_ms =
            step->work_ms + step->slots * ((double)step[1].time_ms - (double)step->time_ms);
    }
    return load;
}

static int at_time(const void *time_ms, const void *step)
{
    return COMPARE(*(const int64_t *)time_ms, ((const struct load_step *)step)->time_ms);
}

/* `time_ms` is the start or the end of a stage in the timeline. */
static double work_before(const load_timeline *load, int64_t time_ms)
{
    const struct load_step *step =
        load->len ? bsearch(&time_ms, load->items, load->len, sizeof *step, at_time) : NULL;

    return step ? step->work_ms : 0;
}

/* Dynamic allocation lets go of the executors that a narrow stage cannot use. */
static double slots_within_reach(const struct inquiry *inquiry, const struct stage_fact *stage,
                                 int64_t widest)
{
    bool scales = is_on(inquiry, DYNAMIC_ALLOCATION) &&
                  app_find_stage(inquiry->app, stage->id)->attempts->resource_profile_id <= 0;

    return amount(scales ? MAX(stage->slots, widest) : stage->slots);
}

/* A barrier stage's width is its purpose, and a later attempt only makes up for lost tasks. */
static bool is_narrow(const struct inquiry *inquiry, const struct stage_fact *stage, double slots)
{
    const struct stage_attempt *first = app_find_stage(inquiry->app, stage->id)->attempts;

    return stage->attempt == 0 && !first->is_barrier && stage->succeeded_tasks > 0 &&
           stage->succeeded_tasks >= first->planned_tasks &&
           slots >= FEW_TASKS_SLOT_RATIO * amount(stage->succeeded_tasks);
}

/* Tasks that handle no data may well be waiting for something, and cannot be cut up. */
static bool can_be_divided(const struct inquiry *inquiry, const struct stage_fact *stage)
{
    int64_t rows = MAX(stage->read_rows_max, MAX(stage->output_rows, stage->shuffle_write_rows));

    return rows >= FEW_TASKS_FLOOR_ROWS || stage->read_bytes_max >= FEW_TASKS_FLOOR_BYTES ||
           (rows <= 0 && narrowing_of(inquiry, stage) != NARROWED_UNSEEN);
}

/* Stages that ran side by side share the blame for the slots that they left empty. */
static void judge_stage(struct inquiry *inquiry, const struct stage_fact *stage, double slots,
                        const load_timeline *load)
{
    int64_t from_ms = first_launch_ms(stage);
    double busy_ms = amount(stage->active_ms), own_ms = amount(stage->task_time_ms);
    double all_ms =
        fmax(work_before(load, checked_add(from_ms, stage->active_ms)) - work_before(load, from_ms),
             fmax(own_ms, 1));
    double free_slots = round(slots - (all_ms - own_ms) / busy_ms), blame = own_ms / all_ms;

    if (!is_narrow(inquiry, stage, free_slots) || !can_be_divided(inquiry, stage))
        return;

    double wall_ms = blame * fmax(busy_ms - all_ms / slots, 0);
    double idle_ms = blame * fmax(busy_ms * amount(stage->slots) - all_ms, 0);
    struct suspect *suspect =
        suspect_add(inquiry, &few_tasks_rule, stage,
                    (struct symptom){true, number_round(wall_ms), number_round(idle_ms)});

    suspect->figures[FREE_SLOTS] = number_round(free_slots);
    suspect->indirect_core_ms = number_round(wall_ms * slots * task_cores_in(inquiry, stage));
}

void search_few_tasks(struct inquiry *inquiry)
{
    size_t first = inquiry->suspects.len;
    load_timeline load = {0};
    int64_t widest = NO_VALUE;
    double wall_ms = 0;

    VEC_EACH (stage, inquiry->facts->stages)
        widest = MAX(widest, stage->slots);
    VEC_EACH (stage, inquiry->facts->stages) {
        if (stage->task_ms_median < FEW_TASKS_TASK_FLOOR_MS || stage->active_ms <= 0 ||
            stage->start_ms == NO_VALUE)
            continue;

        double slots = slots_within_reach(inquiry, stage, widest);

        if (!is_narrow(inquiry, stage, slots))
            continue;
        if (!load.len)
            load = load_of(inquiry->facts);
        judge_stage(inquiry, stage, slots, &load);
    }
    for (size_t i = first; i < inquiry->suspects.len; i++)
        wall_ms += amount(inquiry->suspects.items[i].wall_ms);
    if (wall_ms < FEW_TASKS_FLOOR_MS)
        inquiry->suspects.len = first;
    VEC_RELEASE(load);
}
