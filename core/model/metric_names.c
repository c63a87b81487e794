/* The names that SQL metrics had in Spark 2 and early 3, and the ones that they have today. */
#include "core/model/accumulator.h"
#include "core/model/app.h"

struct renaming {
    const char *old, *current;
};

static const struct renaming renamed[] = {
    {"number of files", "number of files read"},
    {"metadata time (ms)", "metadata time"},
    {"time to build (ms)", "time to build"},
    {"time to broadcast (ms)", "time to broadcast"},
    {"total time to update rows", "time to update"},
    {"total time to remove rows", "time to remove"},
    {"bytes of written output", "written output"},
    {"aggregate time", "time in aggregation build"},
    {"number of tasks fall-backed to sort-based aggregation", "number of sort fallback tasks"},
    {"time to build hash map total", "time to build hash map"},
    {"time in aggregation build total", "time in aggregation build"},
};

/* These were followed by the legend of the UI's cell, in one of three forms. */
static const struct renaming with_legend[] = {
    {"spill size total", "spill size"},
    {"peak memory total", "peak memory"},
    {"aggregate time total", "time in aggregation build"},
    {"avg hash probe", "avg hash probe bucket list iters"},
    {"duration total", "duration"},
    {"data size total", "data size"},
    {"sort time total", "sort time"},
    {"scan time total", "scan time"},
};

#define LEGEND_START " (min, med, max"

static const char *rename_metric(const char *name)
{
    const char *legend = strstr(name, LEGEND_START);

    for (size_t i = 0; i < ARRAY_LEN(renamed); i++)
        if (text_equal(name, renamed[i].old))
            return renamed[i].current;
    for (size_t i = 0; legend && i < ARRAY_LEN(with_legend); i++)
        if (str_is(str_between(name, legend), with_legend[i].old))
            return with_legend[i].current;
    return name;
}

const char *metric_current_name(struct app *app, struct str logged)
{
    const char *current = text_map_get(&app->current_metric_names, logged);

    if (!current) {
        const char *name = intern(&app->texts, logged);

        current = intern(&app->texts, str_of(rename_metric(name)));
        text_map_put(&app->current_metric_names, str_of(name), (void *)current);
    }
    return current;
}
