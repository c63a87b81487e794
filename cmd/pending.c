/* Weak stand-ins for the interfaces that are declared but not built yet, so that the program links.
 * This file goes when the last of them is built. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "core/advice/findings.h"
#include "core/advice/tuner.h"
#include "core/folder/catalog.h"
#include "core/folder/driver_folder.h"
#include "core/folder/folder.h"
#include "core/input/lines.h"
#include "core/input/log.h"
#include "core/render/render.h"
#include "core/views/driver_log.h"
#include "core/views/facts.h"
#include "core/views/plan_text.h"
#include "core/views/platform.h"
#include "scheduler/discover.h"
#include "scheduler/merge/combine.h"
#include "scheduler/merge/diff.h"
#include "scheduler/merge/site.h"
#include "worker/profile_log.h"
#define WEAK __attribute__((weak))
WEAK bool plan_text_wanted(const void *options, struct app *app, struct query *query,
                           struct str text)
{
    return 0;
}
WEAK int plan_files_write(const struct profile *profile, const char *staged_folder, struct err *err)
{
    return 0;
}
WEAK void facts_build(struct facts *facts, const struct app *app)
{
}
WEAK void facts_release(struct facts *facts)
{
}
WEAK int platform_check_name(const char *name, struct err *err)
{
    return 0;
}
WEAK const char *platform_of(const struct profile *profile)
{
    return 0;
}
WEAK int platform_write_files(const struct profile *profile, const char *staged_folder,
                              struct err *err)
{
    return 0;
}
WEAK int driver_log_read(struct driver_log *log, const char *path, struct err *err)
{
    return err_set(err, "driver_log_read is not built yet");
}
WEAK void driver_log_release(struct driver_log *log)
{
}
WEAK void findings_detect(struct findings *findings, const struct profile *profile)
{
}
WEAK void findings_summarise(const struct findings *findings, struct app_fact *app)
{
}
WEAK void findings_describe(const struct findings *findings, struct buf *report)
{
}
WEAK void findings_release(struct findings *findings)
{
}
WEAK int tuner_check_options(const struct profile_options *options, struct err *err)
{
    return err_set(err, "tuner_check_options is not built yet");
}
WEAK int tuner_advise_app(const struct profile *profile, const char *staged_folder,
                          struct buf *report, struct err *err)
{
    return err_set(err, "tuner_advise_app is not built yet");
}
WEAK int tuner_advise_driver_log(const struct driver_log *log,
                                 const struct profile_options *options, const char *staged_folder,
                                 struct buf *report, struct err *err)
{
    return err_set(err, "tuner_advise_driver_log is not built yet");
}
WEAK int timeline_write(const struct profile *profile, const char *staged_folder, struct err *err)
{
    return err_set(err, "timeline_write is not built yet");
}
WEAK int dot_write(const struct profile *profile, const char *staged_folder, struct err *err)
{
    return err_set(err, "dot_write is not built yet");
}
WEAK int app_page_write(const struct profile *profile, const char *staged_folder, struct err *err)
{
    return err_set(err, "app_page_write is not built yet");
}
WEAK int folder_list_scan(struct folder_list *list, const char *profile_directory, struct err *err)
{
    return err_set(err, "folder_list_scan is not built yet");
}
WEAK void folder_list_settle(struct folder_list *list)
{
}
WEAK void folder_list_release(struct folder_list *list)
{
}
WEAK int summary_compare_copies(const struct summary *a, const struct summary *b)
{
    return 0;
}
WEAK char *folder_name(const char *app_id, int64_t attempt, bool is_highest_attempt)
{
    return 0;
}
WEAK int driver_folder_write(const char *driver_log_path, const char *profile_directory,
                             const struct profile_options *options, bool tune, struct err *err)
{
    return err_set(err, "driver_folder_write is not built yet");
}
WEAK const char *report_section_heading(enum report_section section)
{
    return 0;
}
WEAK int64_t log_size(const struct log *log)
{
    return 0;
}
WEAK int64_t log_mtime_ns(const struct log *log)
{
    return 0;
}
WEAK uint64_t log_fingerprint(const struct log *log)
{
    return 0;
}
WEAK void log_encode(const struct log *log, struct buf *out)
{
}
WEAK int log_decode(struct str text, struct log *log, struct err *err)
{
    return err_set(err, "log_decode is not built yet");
}
WEAK void log_release(struct log *log)
{
}
WEAK void log_list_release(log_list *logs)
{
}
WEAK struct line_reader *line_reader_new(const struct log *log, bool read_ahead)
{
    return 0;
}
WEAK int line_reader_next(struct line_reader *reader, struct str *line, struct err *err)
{
    return err_set(err, "line_reader_next is not built yet");
}
WEAK bool line_reader_was_cut(const struct line_reader *reader)
{
    return 0;
}
WEAK int64_t line_reader_consumed(const struct line_reader *reader)
{
    return 0;
}
WEAK void line_reader_free(struct line_reader *reader)
{
}
WEAK enum log_outcome profile_log(const struct log_job *job, struct intern_pool *texts,
                                  struct summary *summary, struct err *err)
{
    return 0;
}
WEAK void discover_logs(const struct discovery *how, char *const *inputs, size_t ninputs,
                        log_list *logs)
{
}
WEAK int combine_write(const struct folder_list *apps, const char *profile_directory,
                       struct table_style style, FILE *terminal, struct err *err)
{
    return err_set(err, "combine_write is not built yet");
}
WEAK int compare_write(const struct folder_list *apps, const char *profile_directory,
                       struct table_style style, struct err *err)
{
    return err_set(err, "compare_write is not built yet");
}
WEAK int database_write(const struct folder_list *apps, const char *profile_directory,
                        struct err *err)
{
    return err_set(err, "database_write is not built yet");
}
WEAK int diff_write(const struct folder_list *base, const struct folder_list *current,
                    const char *profile_directory, const struct diff_options *options,
                    FILE *terminal, bool *regressed, struct err *err)
{
    return err_set(err, "diff_write is not built yet");
}
WEAK int site_write_fleet(const struct folder_list *apps, const char *profile_directory,
                          struct err *err)
{
    return err_set(err, "site_write_fleet is not built yet");
}
WEAK int site_write_diff(const char *profile_directory, bool raw_csv, struct err *err)
{
    return err_set(err, "site_write_diff is not built yet");
}
WEAK const struct table_def *const combined_tables[] = {NULL};
WEAK const struct table_def *const diff_tables[] = {NULL};
WEAK const struct catalog_entry catalog[1];
WEAK const size_t catalog_len = 0;
WEAK const struct table_def queries_table = {.name = "queries"};
WEAK const struct table_def stages_table = {.name = "stages"};
WEAK const struct table_def operators_table = {.name = "operators"};
WEAK const struct table_def hosts_table = {.name = "hosts"};
WEAK const struct table_def app_fact_table = {.name = "application"};
WEAK const struct table_def findings_table = {.name = "findings"};
WEAK const struct table_def unsupported_operators_table = {
    .name = "unsupported_operators_in_driver_log"};
static void no_rows(const struct profile *profile, struct table_writer *out)
{
}
WEAK const struct view findings_view = {&findings_table, no_rows};
WEAK const struct view queries_view = {&queries_table, no_rows};
WEAK const struct view stages_view = {&stages_table, no_rows};
WEAK const struct view operators_view = {&operators_table, no_rows};
WEAK const struct view hosts_view = {&hosts_table, no_rows};
WEAK const struct view slowest_tasks_view = {&hosts_table, no_rows};
