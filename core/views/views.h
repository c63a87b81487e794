/* The views of upstream's tables that are made from numbers and settings, by family. */
#ifndef CORE_VIEWS_VIEWS_H
#define CORE_VIEWS_VIEWS_H

#include "core/views/profile.h"

extern const struct view application_view, log_path_view, executors_view, jobs_view;
extern const struct view spark_properties_view, rapids_properties_view, system_properties_view,
    rapids_jars_view;
extern const struct view job_totals_view, stage_totals_view, sql_totals_view, io_totals_view;
extern const struct view stage_metrics_view, plan_metrics_view;
extern const struct view sql_stages_view, codegen_view;
extern const struct view gpu_stage_view, gpu_sql_view, gpu_app_view;
extern const struct view stage_diagnostics_view, io_diagnostics_view;
extern const struct view shuffle_skew_view, failed_tasks_view;
extern const struct view failed_stages_view, failed_jobs_view, removed_executors_view,
    removed_block_managers_view;

#endif
