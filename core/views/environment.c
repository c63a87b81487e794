/* The settings and jars that the application ran with. */
#include "core/model/runtime.h"
#include "core/views/views.h"

#define RAPIDS_PREFIX "spark.rapids"

/* clang-format off */
#define PROPERTY_COLUMNS(X) \
    X(TEXT, name, "propertyName", "text", "Name of the property") \
    X(TEXT, value, "propertyValue", "text", "Its last value; a secret is redacted")

#define JAR_COLUMNS(X) X(TEXT, path, "Rapids4Spark jars", "text", "Path or address of the jar")
/* clang-format on */

TABLE_ROW(property_row, PROPERTY_COLUMNS);
TABLE_ROW(jar_row, JAR_COLUMNS);

static void add_properties(SINK(property_row) out, const struct properties *set,
                           bool (*wanted)(const char *name))
{
    VEC_EACH (property, set->all)
        if (!wanted || wanted((*property)->name))
            table_add(out, &(struct property_row){.name = (*property)->name,
                                                  .value = (*property)->value});
}

static bool is_not_rapids(const char *name)
{
    return !text_contains(name, RAPIDS_PREFIX);
}

static void spark_properties_rows(const struct profile *profile, SINK(property_row) out)
{
    add_properties(out, &profile->app->listed_properties, is_not_rapids);
}

VIEW_DEFINE(spark_properties, property_row, PROPERTY_COLUMNS, .name = "spark_properties",
            .title = "Spark Properties",
            .about = "A Spark property, other than the RAPIDS plugin's.");

static bool bears_on_rapids(const char *name)
{
    return text_starts_with(name, RAPIDS_PREFIX) ||
           text_starts_with(name, "spark.executorEnv.UCX") ||
           text_starts_with(name, "spark.shuffle.manager") ||
           text_equal(name, "spark.shuffle.service.enabled");
}

static void rapids_properties_rows(const struct profile *profile, SINK(property_row) out)
{
    add_properties(out, &profile->app->listed_properties, bears_on_rapids);
}

VIEW_DEFINE(rapids_properties, property_row, PROPERTY_COLUMNS,
            .name = "spark_rapids_parameters_set_explicitly",
            .title = "Spark Rapids parameters set explicitly",
            .about = "A property of the RAPIDS plugin, or one that chooses the shuffle.");

static void system_properties_rows(const struct profile *profile, SINK(property_row) out)
{
    add_properties(out, &profile->app->system_properties, NULL);
}

VIEW_DEFINE(system_properties, property_row, PROPERTY_COLUMNS, .name = "system_properties",
            .title = "System Properties", .about = "One of a few properties of the driver's JVM.");

typedef VEC(const char *) jar_list;

static void add_named_jars(const struct app *app, jar_list *jars, struct arena *texts)
{
    static const char *const lists[] = {"spark.driver.extraClassPath",
                                        "spark.executor.extraClassPath", "spark.yarn.dist.jars",
                                        "spark.repl.local.jars"};

    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        for (const char *at = properties_get(&app->listed_properties, lists[i]); at && *at;) {
            struct str path = {at, strcspn(at, ",")};

            if (is_rapids_jar(path))
                VEC_PUSH(*jars, arena_text(texts, path));
            at += path.len + (at[path.len] == ',');
        }
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void rapids_jars_rows(const struct profile *profile, SINK(jar_row) out)
{
    jar_list jars = {0};
    struct arena texts = {0};

    if (!profile->app->gpu_plugin)
        return;
    VEC_EACH (jar, profile->app->class_path_jars)
        VEC_PUSH(jars, *jar);
    if (!jars.len)
        add_named_jars(profile->app, &jars, &texts);
    VEC_SORT(jars, compare_paths);
    for (size_t i = 0; i < jars.len; i++)
        if (i == 0 || !text_equal(jars.items[i], jars.items[i - 1]))
            table_add(out, &(struct jar_row){.path = jars.items[i]});
    VEC_RELEASE(jars);
    arena_release(&texts);
}

VIEW_DEFINE(rapids_jars, jar_row, JAR_COLUMNS, .name = "rapids_accelerator_jar_and_cudf_jar",
            .title = "Rapids Accelerator Jar and cuDF Jar",
            .about = "A RAPIDS or cuDF jar of a GPU application.");
