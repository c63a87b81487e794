/* How many tasks and threads share a GPU executor. */
#include "core/advice/known_settings.h"
#include "core/advice/tuner/rules.h"

#define DISCOVERY_SCRIPT "spark.executor.resource.gpu.discoveryScript"
#define READ_THREADS "spark.rapids.sql.multiThreadedRead.numThreads"
/* From this release on, the plugin chooses the number of concurrent tasks itself. */
#define SELF_TUNING_PLUGIN SPARK_RELEASE(25, 6, 0)

#define KEEP_DEFAULT 0
#define BY_CORES (-1)

/* Object stores answer slowly, so a cloud's executors read with more threads. */
static const struct thread_band {
    int64_t min_cores;
    int64_t shuffle, cloud_shuffle, read, cloud_read;
    bool cloud_combines_files;
} bands[] = {
    {20, BY_CORES, BY_CORES, BY_CORES, BY_CORES, true},
    {16, BY_CORES, 28, BY_CORES, 80, true},
    {8, 20, 20, BY_CORES, 40, false},
    {4, 20, 20, BY_CORES, 20, false},
    {0, KEEP_DEFAULT, KEEP_DEFAULT, 20, 20, false},
};

static void tune_gpu_scheduling(struct sheet *sheet)
{
    struct decimal share = {number_round(sheet->constants->task_gpus * 1e6), 6};
    char share_text[NUMBER_TEXT_MAX + 1];

    *decimal_format(share_text, share) = '\0';
    sheet_set(sheet, TASK_GPUS, share_text,
              "With a small share, the cores decide how many tasks an executor runs");
    if (sheet_number(sheet, EXECUTOR_GPUS) <= 0)
        sheet_set_count(sheet, EXECUTOR_GPUS, sheet->constants->executor_gpus,
                        "Lets Spark give each executor a GPU of its own");
    sheet_needs_cluster(sheet, TASK_GPUS);
    sheet_needs_cluster(sheet, EXECUTOR_GPUS);
    if (target_is_cloud(sheet->target))
        return;
    if (has_containers(sheet) && !*text_or(sheet_text(sheet, DISCOVERY_SCRIPT), ""))
        sheet_leave_open(sheet, DISCOVERY_SCRIPT,
                         "Executors need a script that lists their GPUs, and its path is yours to "
                         "give. Spark ships one, examples/src/main/scripts/getGpusResources.sh");
    if (sheet->now.manager == MANAGER_KUBERNETES)
        sheet_set(sheet, "spark.executor.resource.gpu.vendor", "nvidia.com",
                  "Kubernetes names a GPU resource by its vendor");
}

static void tune_gpu_tasks(struct sheet *sheet, const struct app *app)
{
    const struct constants *constants = sheet->constants;
    const struct gpu *gpu = &sheet->target->machine.gpu;
    int64_t fitting = gpu->memory_mib / (constants->gpu_bytes_per_task / MIB);

    if (!app || plugin_release(app) < SELF_TUNING_PLUGIN)
        sheet_set_count(sheet, GPU_TASKS, MAX(1, MIN(fitting, constants->max_gpu_tasks)),
                        "One for each %s of the GPU's memory, and at most %s",
                        human_bytes(constants->gpu_bytes_per_task).text,
                        count_text(constants->max_gpu_tasks).text);
}

static int64_t read_threads(const struct sheet *sheet, const struct thread_band *band,
                            int64_t cores)
{
    const struct constants *constants = sheet->constants;
    const struct target *target = sheet->target;
    int64_t threads = target_is_cloud(target) ? band->cloud_read : band->read;
    double per_core = 0;

    if (target->read_multiplier_name && !target_is_cloud(target))
        per_core = setting_double(&sheet->current, target->read_multiplier_name, 0);
    if (per_core <= 0 && threads != BY_CORES)
        return threads;

    double wanted = (double)cores * (per_core > 0 ? per_core : constants->read_threads_per_core);

    return MAX(constants->min_read_threads, (int64_t)MIN(wanted, constants->max_read_threads));
}

static void tune_threads(struct sheet *sheet, int64_t cores)
{
    static const char *const shuffle_names[] = {
        "spark.rapids.shuffle.multiThreaded.reader.threads",
        "spark.rapids.shuffle.multiThreaded.writer.threads",
    };
    const struct thread_band *band = bands;
    bool cloud = target_is_cloud(sheet->target);

    while (cores < band->min_cores)
        band++;

    int64_t threads = cloud ? band->cloud_shuffle : band->shuffle;

    for (size_t i = 0; threads != KEEP_DEFAULT && i < ARRAY_LEN(shuffle_names); i++)
        sheet_set_count(sheet, shuffle_names[i], threads == BY_CORES ? cores * 3 / 2 : threads,
                        "Suits an executor of %s cores", count_text(cores).text);
    sheet_set_count(sheet, READ_THREADS, read_threads(sheet, band, cores),
                    "Suits an executor of %s cores", count_text(cores).text);
    if (!cloud || !band->cloud_combines_files)
        return;
    sheet_set_size(sheet, "spark.rapids.sql.reader.multithreaded.combine.sizeBytes",
                   sheet->constants->combine_bytes,
                   "Small files reach the GPU in batches this large");
    sheet_set_count(sheet, "spark.rapids.sql.format.parquet.multithreaded.combine.waitTime",
                    sheet->constants->combine_wait_ms, "Milliseconds to wait for such a batch");
}

void tune_concurrency(struct sheet *sheet, const struct app *app,
                      const struct executor_shape *shape)
{
    tune_gpu_scheduling(sheet);
    tune_gpu_tasks(sheet, app);
    tune_threads(sheet, shape->cores);
}
