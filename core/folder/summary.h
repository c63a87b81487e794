/* summary.json: what the store needs to know of a folder beyond its tables. */
#ifndef CORE_FOLDER_SUMMARY_H
#define CORE_FOLDER_SUMMARY_H

#include "core/base/outfile.h"
#include "core/facts/facts.h"
#include "core/folder/seal.h"

#define SUMMARY_FILE "summary.json"

/* clang-format off */
#define SUMMARY_COLUMNS(X) \
    X(INT, format_version, "formatVersion", "version", "Layout of the folder") \
    X(TEXT, log_address, "eventLog", "text", "The log that it was made from") \
    X(BOOL, has_end, "hasEnd", "flag", "The log has the application's end") \
    X(INT, events, "events", "count", "Well-formed lines in the log") \
    X(TEXT, remarks, "remarks", "text", "The log's Description in the status table") \
    X(BOOL, raw_csv, "rawCsv", "flag", "Formula cells are not guarded") \
    X(BOOL, with_app_index, "withAppIndex", "flag", "The tables lead with appIndex") \
    APP_FACT_COLUMNS(X)

/* What tells one run from all others. Two clusters can give the same id. */
#define RUN_KEY_COLUMNS(X) \
    X(TEXT, id, "appId", "id", "Application id") \
    X(INT, attempt, "attemptId", "id", "Application attempt, from 1") \
    X(INT, start_ms, "appStartTime", "epoch ms", "When that attempt started; 0 if its log does not say")
/* clang-format on */

TABLE_ROW(summary, SUMMARY_COLUMNS);
TABLE_ROW(run_key, RUN_KEY_COLUMNS);
extern const struct table_def summary_table, run_key_table;

static inline struct run_key summary_key(const struct summary *summary)
{
    return (struct run_key){summary->id, summary->attempt, value_or(summary->start_ms, 0)};
}

void summary_set_app(struct summary *summary, const struct app_fact *app);
struct app_fact summary_app(const struct summary *summary);

/* It also records the sizes of the folder's other files, so it is written last. */
int summary_write(const struct summary *summary, const char *folder, enum outfile_mode mode,
                  struct err *err);
/* Texts go into `texts`, and `seal` may be NULL. A key that an earlier release did not write is
 * absent. A format that is newer than this program is an error with ENOTSUP. */
int summary_read(const char *folder, struct intern_pool *texts, struct summary *summary,
                 struct seal *seal, struct err *err);
/* The seal's hash, without decoding. */
int summary_hash(const char *folder, int64_t *hash, struct err *err);

#endif
