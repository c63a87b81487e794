/* One setting sizes every stage of its kind, so each is chosen for the stage that needs the most
 * tasks. A spill therefore outranks small tasks elsewhere. */
#include "core/advice/tuner/cpu_tasks.h"

#include <math.h>

#include "core/advice/detect.h"

#define MAX_SPLIT_FACTOR 100
#define SMALL_OPEN_COST_BYTES (512 * KIB)
#define RESERVED_HEAP_BYTES (300 * MIB)

/* What decides a stage's number of tasks. */
enum sized_by { BY_SQL_PARTITIONS, BY_FILE_SPLITS, BY_PARALLELISM, BY_CODE };

static bool coalesces(const struct site *site, const struct app *app)
{
    return !app->streaming && setting_is_on(site, ADAPTIVE) && setting_is_on(site, COALESCE);
}

static int64_t planned_tasks(const struct app *app, const struct stage_fact *fact)
{
    const struct stage *stage = app_find_stage(app, fact->id);
    int64_t planned = stage ? stage->attempts->planned_tasks : NO_VALUE;

    return MIN(MAX(planned > 0 ? planned : fact->tasks, 1), TUNER_MAX_COUNT);
}

static int64_t partitions_at(const struct site *site, const struct app *app)
{
    return value_or(coalesces(site, app) ? setting_amount(site, INITIAL_PARTITIONS) : NO_VALUE,
                    setting_amount(site, SHUFFLE_PARTITIONS));
}

/* Any other number comes from repartition(n), or from a window without PARTITION BY. */
static bool fits_sql_partitions(const struct sheet *sheet, const struct app *app,
                                const struct stage_fact *stage)
{
    struct site site = sheet->before;

    site.settings = app_settings_in(app, stage->sql_id);

    int64_t tasks = planned_tasks(app, stage), partitions = partitions_at(&site, app);

    if (tasks >= partitions || !coalesces(&site, app))
        return tasks == partitions;
    return tasks > 1 || stage->shuffle_read_bytes <= setting_amount(&site, ADVISORY_SIZE);
}

static enum sized_by sizing_of(const struct sheet *sheet, const struct app *app,
                               const struct stage_fact *stage)
{
    int64_t parallelism = sheet_logged_number(sheet, DEFAULT_PARALLELISM);
    bool shuffled = amount(stage->shuffle_read_bytes) > amount(stage->input_bytes);

    if (stage->sql_id != NO_VALUE && shuffled)
        return fits_sql_partitions(sheet, app, stage) ? BY_SQL_PARTITIONS : BY_CODE;
    if (stage->sql_id != NO_VALUE && stage->input_bytes > 0)
        return setting_applies(&sheet->now, SPLIT_SIZE) ? BY_FILE_SPLITS : BY_CODE;
    if (parallelism == NO_VALUE)
        return shuffled ? BY_PARALLELISM : BY_CODE;
    return planned_tasks(app, stage) == parallelism ? BY_PARALLELISM : BY_CODE;
}

/* The memory in which one task sorts and aggregates while all of an executor's cores are busy. */
static double task_room_bytes(const struct sheet *sheet, const struct app *app)
{
    double heap =
        amount(sheet_number_before(sheet, heap_setting(&sheet->now)) - RESERVED_HEAP_BYTES);
    double pool = heap * MIN(setting_double(&sheet->logged, "spark.memory.fraction", 0.6), 1);
    double cores = 1;

    VEC_EACH (each, app->executors) {
        if ((*each)->cores <= 0)
            continue;
        cores = amount((*each)->cores);
        if ((*each)->max_memory_bytes > 0)
            pool = amount((*each)->max_memory_bytes);
    }
    cores /= amount(MAX(setting_int(&sheet->logged, "spark.task.cpus", 1), 1));
    return fmax(pool / fmax(cores, 1), (double)MIB);
}

/* Into how many parts each task must be cut: it held what fitted, and what it spilled. */
static double split_factor(const struct sheet *sheet, const struct stage_fact *stage, double room)
{
    double spilled = fmax(amount(stage->memory_spill_bytes), amount(stage->disk_spill_bytes)) /
                     fmax(amount(stage->tasks), 1);

    return fmin(fmax(sheet->constants->cpu_spill_headroom * (1 + spilled / room), 2),
                MAX_SPLIT_FACTOR);
}

/* Whole waves of tasks. */
static int64_t round_to_slots(double tasks, const struct stage_fact *stage)
{
    double slots = fmax(amount(stage->slots), 1);

    return (int64_t)fmin(ceil(fmax(tasks, 1) / slots) * slots, (double)TUNER_MAX_COUNT);
}

static int64_t power_of_two_below(double bytes)
{
    return (int64_t)exp2(floor(log2(fmin(fmax(bytes, (double)KIB), (double)TUNER_MAX_SIZE_BYTES))));
}

static void set_sql_partitions(struct sheet *sheet, int64_t partitions, const char *reason)
{
    sheet_set_count(sheet, SHUFFLE_PARTITIONS, partitions, "%s", reason);
    if (sheet_text(sheet, INITIAL_PARTITIONS))
        sheet_set_count(sheet, INITIAL_PARTITIONS, partitions, "%s", reason);
}

static void lower_size(struct sheet *sheet, const char *name, int64_t bytes, const char *reason)
{
    if (bytes < sheet_number(sheet, name))
        sheet_set_size(sheet, name, bytes, "%s", reason);
}

static void cut_sql_partitions(struct sheet *sheet, const struct app *app,
                               const struct stage_fact *stage, int64_t tasks, const char *reason)
{
    int64_t bytes = power_of_two_below(amount(stage->shuffle_read_bytes) / (double)tasks);

    if (tasks > partitions_at(&sheet->before, app) &&
        (!sheet_proposes(sheet, SHUFFLE_PARTITIONS) ||
         tasks > sheet_number(sheet, SHUFFLE_PARTITIONS)))
        set_sql_partitions(sheet, tasks, reason);
    if (!coalesces(&sheet->now, app))
        return;
    lower_size(sheet, ADVISORY_SIZE, bytes, reason);
    lower_size(sheet, MIN_PARTITION_SIZE, bytes, reason);
}

/* False if no setting makes the stage's tasks smaller. */
static bool cut_tasks(struct sheet *sheet, const struct app *app, const struct stage_fact *stage,
                      double factor)
{
    double before = (double)planned_tasks(app, stage);
    int64_t tasks = round_to_slots(before * factor, stage);
    int64_t split = power_of_two_below(
        fmin(amount(sheet_number_before(sheet, SPLIT_SIZE)), amount(stage->input_bytes) / before) /
        factor);
    const char *reason = arena_printf(
        &sheet->texts.arena, "Stage %lld spilled %s in %.0f tasks; about %lld should fit in memory",
        (long long)stage->id,
        human_bytes(MAX(stage->memory_spill_bytes, stage->disk_spill_bytes)).text, before,
        (long long)tasks);

    switch (sizing_of(sheet, app, stage)) {
    case BY_SQL_PARTITIONS:
        cut_sql_partitions(sheet, app, stage, tasks, reason);
        return true;
    case BY_FILE_SPLITS:
        lower_size(sheet, SPLIT_SIZE, MAX(split, sheet->constants->cpu_min_split_bytes), reason);
        return split >= sheet->constants->cpu_min_split_bytes;
    case BY_PARALLELISM:
        if (tasks > sheet_number(sheet, DEFAULT_PARALLELISM))
            sheet_set_count(sheet, DEFAULT_PARALLELISM, tasks, "%s", reason);
        return true;
    default:
        return false;
    }
}

const struct stage_fact *tune_for_spills(struct sheet *sheet, const struct profile *profile)
{
    const struct stage_fact *unhelped = NULL;
    double room = task_room_bytes(sheet, profile->app);

    VEC_EACH (stage, profile->facts->stages) {
        if (!detect_spill(stage).found)
            continue;

        bool skewed = detect_skew(stage).found && skew_is_in_data(stage);

        if ((skewed || !cut_tasks(sheet, profile->app, stage, split_factor(sheet, stage, room))) &&
            (!unhelped || stage->memory_spill_bytes > unhelped->memory_spill_bytes))
            unhelped = stage;
    }
    return unhelped;
}

/* The fewest tasks that leave no stage of this kind with too much data or time for each. */
static int64_t fewest_tasks(const struct sheet *sheet, const struct profile *profile,
                            enum sized_by kind)
{
    const struct constants *constants = sheet->constants;
    int64_t most = 1;

    VEC_EACH (stage, profile->facts->stages) {
        if (sizing_of(sheet, profile->app, stage) != kind)
            continue;

        double bytes = amount(stage->shuffle_read_bytes) + amount(stage->input_bytes);
        double tasks = fmax(bytes / amount(constants->cpu_partition_bytes),
                            amount(stage->run_time_ms) / amount(constants->cpu_task_ms));

        if (detect_spill(stage).found)
            return TUNER_MAX_COUNT;
        most = MAX(most, round_to_slots(tasks, stage));
    }
    return most;
}

bool enable_adaptive(struct sheet *sheet, const struct app *app, const char *reason)
{
    if (!setting_applies(&sheet->now, ADAPTIVE) || app->streaming)
        return false;
    if (!setting_is_on(&sheet->now, ADAPTIVE))
        sheet_set_flag(sheet, ADAPTIVE, true, "%s", reason);
    return setting_is_on(&sheet->now, ADAPTIVE);
}

static void merge_sql_partitions(struct sheet *sheet, const struct profile *profile,
                                 const char *reason)
{
    const struct app *app = profile->app;
    int64_t fewest = fewest_tasks(sheet, profile, BY_SQL_PARTITIONS);

    if (2 * fewest <= partitions_at(&sheet->before, app)) {
        set_sql_partitions(sheet, fewest, reason);
        if (app->streaming)
            sheet_note(sheet, "A stateful streaming query keeps its number of partitions until it "
                              "starts from a new checkpoint");
    }
    if (!coalesces(&sheet->before, app)) {
        if (enable_adaptive(sheet, app, reason))
            sheet_set_flag(sheet, COALESCE, true, "%s", reason);
    } else if (fewest < TUNER_MAX_COUNT) {
        if (sheet_number(sheet, ADVISORY_SIZE) < sheet->constants->cpu_partition_bytes)
            sheet_set_size(sheet, ADVISORY_SIZE, sheet->constants->cpu_partition_bytes, "%s",
                           reason);
        sheet_set_flag(sheet, PARALLELISM_FIRST, false, "%s", reason);
    }
}

/* Spark packs files into a split until their sizes and a cost for opening each fill it. */
static void merge_splits(struct sheet *sheet, const struct app *app, const struct stage_fact *stage,
                         const char *reason)
{
    int64_t usual = setting_number(SPLIT_SIZE, setting_default_at(&sheet->now, SPLIT_SIZE));
    int64_t before = sheet_number_before(sheet, SPLIT_SIZE);
    double task_bytes = amount(stage->input_bytes) / (double)planned_tasks(app, stage);

    if (sheet_number(sheet, SPLIT_SIZE) < before)
        return; /* a spill made it smaller */
    if (before < usual)
        sheet_set_size(sheet, SPLIT_SIZE, usual, "%s", reason);
    else if (2 * task_bytes < amount(before) &&
             sheet_number_before(sheet, FILE_OPEN_COST) > SMALL_OPEN_COST_BYTES)
        sheet_set_size(sheet, FILE_OPEN_COST, SMALL_OPEN_COST_BYTES, "%s", reason);
}

void tune_for_small_tasks(struct sheet *sheet, const struct profile *profile,
                          const struct stage_fact *stage)
{
    int64_t tasks = planned_tasks(profile->app, stage), fewest;
    const char *reason = arena_printf(
        &sheet->texts.arena, "Stage %lld had %lld tasks of typically %s; fewer would do more each",
        (long long)stage->id, (long long)tasks, human_duration(stage->task_ms_median).text);

    switch (sizing_of(sheet, profile->app, stage)) {
    case BY_SQL_PARTITIONS:
        merge_sql_partitions(sheet, profile, reason);
        break;
    case BY_FILE_SPLITS:
        merge_splits(sheet, profile->app, stage, reason);
        break;
    case BY_PARALLELISM:
        fewest = fewest_tasks(sheet, profile, BY_PARALLELISM);
        if (2 * fewest <= tasks)
            sheet_set_count(sheet, DEFAULT_PARALLELISM, fewest, "%s", reason);
        break;
    default:
        break;
    }
}
