/* How much data a GPU task gets: input splits, shuffle partitions and adaptive execution. */
#include "core/advice/detect.h"
#include "core/advice/tuner/rules.h"

#define AUTO_OPTIMIZE_SHUFFLE "spark.databricks.adaptive.autoOptimizeShuffle.enabled"

/* Scales the split so that the largest task's input comes into the wanted range. */
static void tune_split(struct sheet *sheet, const struct workload *work)
{
    const struct constants *constants = sheet->constants;
    int64_t logged = sheet_logged_number(sheet, SPLIT_SIZE);
    int64_t split_mib = value_or(logged, constants->split_bytes) / MIB;
    double read = amount(work->max_task_input_bytes);
    double wanted = MIN(MAX(read, amount(constants->min_task_input_bytes)),
                        amount(constants->max_task_input_bytes));
    int64_t scaled_mib = split_mib;

    if (read > 0 && wanted != read) {
        double scaled = (double)split_mib * (wanted / read);

        scaled_mib = (int64_t)MIN(scaled, amount(constants->max_split_bytes / MIB));
        sheet_set_size(sheet, SPLIT_SIZE, MAX(scaled_mib, 1) * MIB,
                       "The largest task read %s, and a GPU does best with %s to %s",
                       human_bytes(work->max_task_input_bytes).text,
                       human_bytes(constants->min_task_input_bytes).text,
                       human_bytes(constants->max_task_input_bytes).text);
    } else if (read == 0 && logged == NO_VALUE) {
        sheet_set_size(sheet, SPLIT_SIZE, constants->split_bytes,
                       "No query read files; this is a start for those that will");
    }
    if (work->oom.scan_stages_with_gpu_oom && logged != NO_VALUE && split_mib / 2 < scaled_mib)
        sheet_set_size(sheet, SPLIT_SIZE, MAX(split_mib / 2, 1) * MIB,
                       "Halved, since scans ran out of GPU memory");
}

/* The rules start from the larger of the two counts, and keep them equal. */
struct partition_count {
    const char *initial_name; /* NULL if partitions are not coalesced */
    int64_t value;
    const char *reason;
};

static void raise_count(struct partition_count *count, int64_t value, const char *reason)
{
    if (value <= count->value)
        return;
    count->value = MIN(value, TUNER_MAX_COUNT);
    count->reason = reason;
}

static void raise_for_memory(struct sheet *sheet, const struct workload *work,
                             struct partition_count *count)
{
    int64_t multiplied = count->value * sheet->constants->partition_multiplier;

    if (work->oom.shuffle_stages_with_container_oom)
        raise_count(count, multiplied, "Containers ran out of memory in shuffle stages");
    if (work->spill_is_skewed)
        sheet_note(sheet, "A stage that spilled has skewed keys. More partitions would not spread "
                          "them, so the spill is no reason to add any");
    else if (work->shuffle_spilled)
        raise_count(count, multiplied, "Stages that shuffle spilled, so each task should get less");
}

static bool shuffles_much(const struct sheet *sheet, const struct workload *work)
{
    return work->mean_input_bytes > amount(sheet->constants->busy_input_bytes) &&
           work->mean_shuffle_bytes > amount(sheet->constants->busy_shuffle_bytes);
}

static void raise_for_gpu(const struct sheet *sheet, const struct workload *work,
                          struct partition_count *count)
{
    int64_t batch_bytes = MAX(sheet_number(sheet, BATCH_SIZE), MIB);

    if (shuffles_much(sheet, work) && count->value <= sheet->constants->few_partitions)
        raise_count(count, sheet->target->machine.gpu.initial_partitions,
                    "Suits this GPU when queries shuffle much");
    if (count->initial_name)
        raise_count(count, divide_up(work->max_exchange_bytes, batch_bytes),
                    "A partition of the largest exchange then fits one GPU batch");
}

static void tune_partition_count(struct sheet *sheet, const struct workload *work)
{
    bool coalesces = setting_bool(&sheet->current, ADAPTIVE, true) &&
                     setting_bool(&sheet->current, COALESCE, true);
    struct partition_count count = {
        .initial_name = coalesces ? sheet->target->initial_partitions_name : NULL,
        .reason = "Adaptive execution starts from this many partitions, and merges the small ones",
    };
    const char *other = text_or(count.initial_name, SHUFFLE_PARTITIONS);
    int64_t fixed =
        MAX(sheet_fixed_number(sheet, SHUFFLE_PARTITIONS), sheet_fixed_number(sheet, other));

    if (sheet_excludes(sheet, SHUFFLE_PARTITIONS) || sheet_excludes(sheet, other))
        return;
    count.value =
        MAX(sheet_logged_number(sheet, SHUFFLE_PARTITIONS), sheet_logged_number(sheet, other));
    if (count.value <= 0)
        count.value = sheet->constants->shuffle_partitions;
    if (fixed > 0) {
        count.value = fixed;
    } else {
        raise_for_memory(sheet, work, &count);
        raise_for_gpu(sheet, work, &count);
    }
    sheet_set_count(sheet, SHUFFLE_PARTITIONS, count.value, "%s", count.reason);
    sheet_set_count(sheet, other, count.value, "%s", count.reason);
}

static void tune_coalescing(struct sheet *sheet, const struct app *app, const struct workload *work)
{
    const struct constants *constants = sheet->constants;
    int64_t advisory_mib = sheet->target->machine.gpu.advisory_mib;
    struct source_cluster source;

    if (setting_applies(&sheet->now, MIN_PARTITION_SIZE)) {
        if (!sheet_text(sheet, MIN_PARTITION_SIZE))
            sheet_set_size(sheet, MIN_PARTITION_SIZE, constants->min_partition_bytes,
                           "A task costs more to start on a GPU");
    } else if (setting_applies(&sheet->now, MIN_PARTITIONS) && !sheet_text(sheet, MIN_PARTITIONS) &&
               source_cluster_of(app, &source) && source.executors > 0 &&
               source.cores_per_executor > 0) {
        int64_t cores = checked_multiply(source.executors, source.cores_per_executor);

        sheet_set_count(sheet, MIN_PARTITIONS, MIN(cores, TUNER_MAX_COUNT),
                        "Leaves a partition for each core");
    }
    if (work->mean_input_bytes < amount(constants->busy_input_bytes) &&
        !sheet_text(sheet, ADVISORY_SIZE))
        sheet_set_size(sheet, ADVISORY_SIZE, constants->advisory_bytes,
                       "Larger partitions fill the GPU better");
    if (!shuffles_much(sheet, work))
        return;
    if (advisory_mib)
        sheet_set_size(sheet, ADVISORY_SIZE, advisory_mib * MIB,
                       "Suits this GPU when queries shuffle much");
    sheet_set_flag(sheet, PARALLELISM_FIRST, constants->parallelism_first,
                   "While it is true, Spark ignores the advisory partition size");
}

static void check_broadcast_limit(struct sheet *sheet)
{
    int64_t limit = sheet->constants->max_broadcast_bytes;

    if (setting_applies(&sheet->now, ADAPTIVE_BROADCAST) && !sheet_text(sheet, ADAPTIVE_BROADCAST))
        sheet_leave_open(sheet, ADAPTIVE_BROADCAST,
                         "It depends on the sizes of your small tables; stay within %s",
                         size_text(limit).text);
    else if (setting_bytes(&sheet->current, ADAPTIVE_BROADCAST, 1, 0) > limit)
        sheet_note(sheet,
                   ADAPTIVE_BROADCAST " is above %s, where broadcasts tend to slow a GPU job",
                   size_text(limit).text);
}

void tune_partitions(struct sheet *sheet, const struct app *app, const struct workload *work)
{
    if (!setting_bool(&sheet->current, ADAPTIVE, true))
        sheet_note(sheet, ADAPTIVE " is turned off. Most GPU jobs are faster with it, and the "
                                   "other adaptive settings need it");
    else if (app->spark_version && !setting_is_on(&sheet->now, ADAPTIVE))
        sheet_set_flag(sheet, ADAPTIVE, true,
                       "It is off by default in this release, and the other adaptive settings "
                       "need it");
    if (sheet_text(sheet, AUTO_OPTIMIZE_SHUFFLE))
        sheet_set_flag(sheet, AUTO_OPTIMIZE_SHUFFLE, sheet->constants->auto_optimize_shuffle,
                       "While it is true, Databricks overrides the number of partitions");
    tune_split(sheet, work);
    tune_partition_count(sheet, work);
    tune_coalescing(sheet, app, work);
    check_broadcast_limit(sheet);
}
