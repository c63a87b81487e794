#include "core/advice/findings/rules.h"

#include <math.h>

#include "core/model/settings.h"

struct suspect *suspect_add(struct inquiry *inquiry, const struct rule *rule,
                            const struct stage_fact *stage, struct symptom cost)
{
    struct suspect suspect = {
        .rule = rule,
        .wall_ms = cost.wall_ms,
        .core_ms = number_round(amount(cost.slot_ms) * amount(inquiry->task_cores)),
        .sql_id = stage ? stage->sql_id : NO_VALUE,
        .stage = stage,
        .number = inquiry->suspects.len,
    };

    VEC_PUSH(inquiry->suspects, suspect);
    return &inquiry->suspects.items[suspect.number];
}

int64_t percent_of(int64_t part, int64_t whole)
{
    return whole > 0 ? number_round(100 * amount(part) / amount(whole)) : 0;
}

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

bool runs_locally(const struct inquiry *inquiry)
{
    const char *master = properties_get(&inquiry->app->spark_properties, "spark.master");

    /* Not "local-cluster", whose executors are processes of their own. */
    return text_equal(master, "local") || text_starts_with(master, "local[");
}

bool runs_adaptively(const struct inquiry *inquiry)
{
    return setting_adaptive(&inquiry->app->spark_properties, inquiry->app->spark_version);
}

bool release_since(const struct inquiry *inquiry, int major, int minor)
{
    return spark_release(inquiry->app->spark_version) >= SPARK_RELEASE(major, minor, 0);
}

bool is_on(const struct inquiry *inquiry, const char *name, bool by_default)
{
    return setting_bool(&inquiry->app->spark_properties, name, by_default);
}

bool reads_shuffle(const struct stage_fact *stage)
{
    return stage->shuffle_read_bytes > 0 || stage->shuffle_read_rows > 0;
}

void name_setting(struct buf *out, const struct inquiry *inquiry, const char *name,
                  const char *by_default)
{
    const char *value = properties_get(&inquiry->app->spark_properties, name);

    if (value)
        buf_printf(out, "%s (now %s)", name, value);
    else if (by_default)
        buf_printf(out, "%s (now %s, the default)", name, by_default);
    else
        buf_printf(out, "%s (not set)", name);
}

void name_heap_setting(struct buf *out, const struct inquiry *inquiry)
{
    name_setting(out, inquiry,
                 runs_locally(inquiry) ? "spark.driver.memory" : "spark.executor.memory", "1g");
}

/* Adaptive execution sizes the tasks if it left fewer than there are shuffle partitions. */
static bool was_coalesced(const struct inquiry *inquiry, const struct stage_fact *stage)
{
    const struct stage *source = app_find_stage(inquiry->app, stage->id);

    return runs_adaptively(inquiry) &&
           is_on(inquiry, "spark.sql.adaptive.coalescePartitions.enabled", true) && source &&
           source->attempts->planned_tasks <
               setting_int(&inquiry->app->spark_properties, "spark.sql.shuffle.partitions", 200);
}

/* A task that fails reports little, so the stage's parents tell too. */
static bool follows_shuffle(const struct inquiry *inquiry, const struct stage_fact *stage)
{
    const struct stage *source = app_find_stage(inquiry->app, stage->id);

    return reads_shuffle(stage) || (stage->input_bytes <= 0 && source && source->nparents);
}

void advise_smaller_tasks(struct buf *out, const struct inquiry *inquiry,
                          const struct stage_fact *stage)
{
    if (!stage) {
        buf_add_text(out, "split the work into more partitions");
    } else if (stage->sql_id == NO_VALUE && follows_shuffle(inquiry, stage)) {
        buf_add_text(out, "give the shuffle more partitions, in the code or with ");
        name_setting(out, inquiry, "spark.default.parallelism", NULL);
    } else if (stage->sql_id == NO_VALUE) {
        buf_add_text(out, "read the input into more partitions");
    } else if (!follows_shuffle(inquiry, stage)) {
        buf_add_text(out, "lower ");
        name_setting(out, inquiry, "spark.sql.files.maxPartitionBytes", "128m");
    } else if (was_coalesced(inquiry, stage)) {
        buf_add_text(out, "lower ");
        name_setting(out, inquiry, "spark.sql.adaptive.advisoryPartitionSizeInBytes", "64m");
    } else {
        buf_add_text(out, "raise ");
        name_setting(out, inquiry, "spark.sql.shuffle.partitions", "200");
    }
}

/* The plugin's own recommendations. */
#define SMALL_GPU_POOL 0.5
#define LARGE_GPU_SPLIT_BYTES (2 * GIB)
#define LARGE_GPU_BATCH_BYTES GIB

static void advise_gpu_pool(struct buf *out, const struct inquiry *inquiry)
{
    static const char *const names[] = {"spark.rapids.memory.gpu.allocFraction",
                                        "spark.rapids.memory.gpu.maxAllocFraction"};
    double pool = 1;
    size_t named = 0;

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        double share = setting_double(&inquiry->app->spark_properties, names[i], 1);

        if (share > SMALL_GPU_POOL || share < 0)
            continue;
        buf_add_text(out, named++ ? " and " : "Raise or remove ");
        name_setting(out, inquiry, names[i], NULL);
        pool = fmin(pool, share);
    }
    if (named)
        buf_printf(out, ": the pool has only %.0f %% of the GPU's memory. ", 100 * pool);
}

void advise_gpu_memory(struct buf *out, const struct inquiry *inquiry,
                       const struct stage_fact *stage)
{
    const struct properties *settings = &inquiry->app->spark_properties;
    int64_t split_bytes = setting_bytes(settings, "spark.sql.files.maxPartitionBytes", 1, 0);

    advise_gpu_pool(out, inquiry);
    if (split_bytes > LARGE_GPU_SPLIT_BYTES && !(stage && follows_shuffle(inquiry, stage))) {
        buf_add_text(out, "Lower ");
        name_setting(out, inquiry, "spark.sql.files.maxPartitionBytes", NULL);
        buf_printf(out, " to 2g or less: one task reads input splits of up to %s. ",
                   human_bytes(split_bytes).text);
    } else {
        buf_add_text(out, "For smaller tasks, ");
        advise_smaller_tasks(out, inquiry, stage);
        buf_add_text(out, ". ");
    }
    if (setting_bytes(settings, "spark.rapids.sql.batchSizeBytes", 1, 0) > LARGE_GPU_BATCH_BYTES) {
        buf_add_text(out, "Lower ");
        name_setting(out, inquiry, "spark.rapids.sql.batchSizeBytes", NULL);
        buf_add_text(out, " to 1g. ");
    }
    if (setting_int(settings, "spark.rapids.sql.concurrentGpuTasks", 2) > 1) {
        buf_add_text(out, "If that is not enough, lower ");
        name_setting(out, inquiry, "spark.rapids.sql.concurrentGpuTasks", NULL);
        buf_add_text(out, ". ");
    }
}
