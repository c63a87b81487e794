#include "core/folder/platform_files.h"

#include <jansson.h>

#include "core/advice/tuner/cluster.h"
#include "core/views/platform.h"

/* Takes over `document`. */
static int write_json(json_t *document, const char *folder, const char *name, struct err *err)
{
    struct outfile out;
    char *text = json_dumps(document, JSON_INDENT(2));

    if (!text)
        alloc_fail(); /* every text in it is clean UTF-8, so nothing else can go wrong */
    outfile_init(&out, folder, name, OUTFILE_STAGED);
    buf_printf(&out.buf, "%s\n", text);
    free(text);
    json_decref(document);
    return outfile_commit(&out, err);
}

static void set_if_known(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_string(text));
}

static void add_names(json_t *cluster, const struct app *app, const char *platform)
{
    static const struct {
        const char *key, *platform, *setting;
    } names[] = {
        {"driverNodeType", "databricks", "spark.databricks.driverNodeTypeId"},
        {"workerNodeType", "databricks", "spark.databricks.workerNodeTypeId"},
        {"driverHost", "", "spark.driver.host"},
        {"clusterId", "databricks", "spark.databricks.clusterUsageTags.clusterId"},
        {"clusterName", "databricks", "spark.databricks.clusterUsageTags.clusterName"},
    };

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (text_starts_with(platform, names[i].platform))
            set_if_known(cluster, names[i].key,
                         properties_get(&app->spark_properties, names[i].setting));
    if (text_equal(platform, PLATFORM_EMR))
        set_if_known(cluster, "clusterId", app->emr_cluster_id);
}

static void set_count(json_t *object, const char *key, int64_t count)
{
    json_object_set_new(object, key, json_integer(count));
}

static void add_dynamic_allocation(json_t *cluster, const struct source_cluster *shape)
{
    json_object_set_new(cluster, "dynamicAllocationEnabled",
                        json_boolean(shape->dynamic_allocation));
    set_if_known(cluster, "dynamicAllocationMaxExecutors", shape->max_executors);
    set_if_known(cluster, "dynamicAllocationMinExecutors", shape->min_executors);
    set_if_known(cluster, "dynamicAllocationInitialExecutors", shape->initial_executors);
}

static json_t *recommended_cluster(const struct recommended_cluster *advice, const json_t *source,
                                   const struct source_cluster *shape)
{
    const char *logged_driver = json_string_value(json_object_get(source, "driverNodeType"));
    json_t *cluster = json_object();

    json_object_set(cluster, "vendor", json_object_get(source, "vendor"));
    set_count(cluster, "coresPerExecutor", advice->cores_per_executor);
    set_count(cluster, "numWorkerNodes", advice->nodes);
    set_count(cluster, "numGpusPerNode", advice->gpus_per_node);
    set_count(cluster, "numExecutors", advice->executors);
    set_if_known(cluster, "gpuDevice", advice->gpu);
    add_dynamic_allocation(cluster, shape);
    set_if_known(cluster, "driverNodeType",
                 text_or(advice->driver_type, text_or(logged_driver, advice->usual_driver_type)));
    set_if_known(cluster, "workerNodeType", advice->worker_type);
    return cluster;
}

static json_t *cluster_information(const struct profile *profile,
                                   const struct recommended_cluster *advice)
{
    const struct app *app = profile->app;
    json_t *document = json_object();
    struct source_cluster shape;

    set_if_known(document, "appName", app->name);
    set_if_known(document, "appId", app->id);
    set_if_known(document, "eventLogPath", profile->log_address);
    if (!source_cluster_of(app, &shape))
        return document;

    const char *platform = platform_of(profile);
    json_t *cluster = json_object();

    set_if_known(cluster, "vendor", platform);
    set_count(cluster, "coresPerExecutor", shape.cores_per_executor);
    set_count(cluster, "numExecsPerNode", shape.executors_per_node);
    set_count(cluster, "numExecutors", shape.executors);
    set_count(cluster, "numWorkerNodes", shape.nodes);
    set_count(cluster, "executorHeapMemory", shape.executor_heap_mib);
    add_dynamic_allocation(cluster, &shape);
    add_names(cluster, app, platform);
    json_object_set_new(document, "sourceClusterInfo", cluster);
    if (advice->executors)
        json_object_set_new(document, "recommendedClusterInfo",
                            recommended_cluster(advice, cluster, &shape));
    return document;
}

/* Each part is there, if only as an empty object. */
static json_t *build_information(const struct app *app)
{
    static const char *const parts[] = {"sparkRapidsBuildInfo", "sparkRapidsJniBuildInfo",
                                        "cudfBuildInfo", "sparkRapidsPrivateBuildInfo"};
    json_t *event = app->rapids_build_info ? json_loads(app->rapids_build_info, 0, NULL) : NULL;
    json_t *build = json_object();

    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        json_t *part = json_object_get(event, parts[i]);

        json_object_set_new(build, parts[i],
                            json_is_object(part) ? json_incref(part) : json_object());
    }
    json_decref(event);
    return json_pack("[o]", build);
}

int platform_write_files(const struct profile *profile, const char *staged_folder, struct err *err)
{
    struct recommended_cluster advice = {0};
    struct intern_pool texts = {0};
    int rc = profile->options->auto_tuner ? cluster_recommend(profile, &texts, &advice, err) : 0;

    if (rc == 0)
        rc = write_json(cluster_information(profile, &advice), staged_folder,
                        "cluster_information.json", err);
    intern_release(&texts);
    if (rc < 0)
        return -1;
    return write_json(build_information(profile->app), staged_folder,
                      "spark_rapids_build_info.json", err);
}
