#include "core/advice/tuner/cluster.h"

#include "core/advice/tuner/rules.h"

static const char *gpu_name(const struct target *target, struct intern_pool *texts)
{
    const char *name = target->machine.gpu.name;

    if (!text_starts_with(target->provider->platform, PLATFORM_DATAPROC))
        return intern(texts, str_of(name));
    /* Google's names, as gcloud takes them. */
    return arena_printf(&texts->arena, "nvidia-%s%s", text_equal(name, "l4") ? "" : "tesla-", name);
}

/* Under dynamic allocation, spark.executor.instances is only the number to start with. */
static int64_t count_executors(const struct sheet *sheet, const struct app *app)
{
    struct source_cluster source;

    if (!sheet_fixed(sheet, EXECUTOR_INSTANCES) && source_cluster_of(app, &source) &&
        source.dynamic_allocation)
        return source.executors;
    return MAX(sheet_number(sheet, EXECUTOR_INSTANCES), 0);
}

static void describe(const struct sheet *sheet, int64_t executors,
                     const struct executor_shape *shape, struct intern_pool *texts,
                     struct recommended_cluster *cluster)
{
    const struct target *target = sheet->target;
    int64_t gpus = target->has_machine ? target->machine.gpus : 1;

    *cluster = (struct recommended_cluster){
        .executors = executors,
        .cores_per_executor = shape->cores,
        .gpus_per_node = gpus,
        .nodes = target_is_cloud(target) ? divide_up(executors, gpus) : -1,
        .gpu = gpu_name(target, texts),
        .worker_type = intern(texts, str_of(text_or(target->machine.name, "N/A"))),
        .driver_type = intern(texts, str_of(target->driver_instance)),
        .usual_driver_type = target->provider->usual_driver,
    };
}

int cluster_recommend(const struct profile *profile, struct intern_pool *texts,
                      struct recommended_cluster *cluster, struct err *err)
{
    struct executor_shape shape;
    struct target target;
    struct sheet sheet;
    int rc = target_load(&target, profile->options, err);

    *cluster = (struct recommended_cluster){0};
    if (rc == 0) {
        sheet_init(&sheet, &target, profile);
        if (tune_executors(&sheet, profile->app, &shape))
            describe(&sheet, count_executors(&sheet, profile->app), &shape, texts, cluster);
        sheet_release(&sheet);
    }
    target_release(&target);
    return rc;
}
