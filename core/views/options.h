/* The options that decide the bytes of an application's folder. */
#ifndef CORE_VIEWS_OPTIONS_H
#define CORE_VIEWS_OPTIONS_H

#include "core/facts/prices.h"
#include "core/table/writer.h"

struct profile_options {
    struct table_style style;
    bool diagnostic_views;
    bool sql_ids_aligned;
    bool print_plans;
    bool print_plan_graph;
    bool generate_dot;
    bool generate_timeline;
    bool html;
    bool auto_tuner;
    struct prices prices;
    const char *platform; /* NULL: read it from the log */
    /* The auto-tuner's YAML files, or NULL. */
    const char *worker_info, *target_cluster_info, *tuning_configs;
};

#endif
