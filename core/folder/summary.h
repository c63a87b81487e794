/* summary.json: what the merger needs to know of a folder beyond its tables. */
#ifndef CORE_FOLDER_SUMMARY_H
#define CORE_FOLDER_SUMMARY_H

#include "core/facts/facts.h"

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
/* clang-format on */

TABLE_ROW(summary, SUMMARY_COLUMNS);

void summary_set_app(struct summary *summary, const struct app_fact *app);
struct app_fact summary_app(const struct summary *summary);

/* Appends the JSON, as one line without its end. */
void summary_encode(const struct summary *summary, struct buf *out);
/* Texts go into `texts`. A key that an earlier release did not write is absent; a format that is
 * newer than this program is an error. */
int summary_decode(struct str json, struct intern_pool *texts, struct summary *summary,
                   struct err *err);

int summary_write(const struct summary *summary, const char *staged_folder, struct err *err);
/* On failure errno tells why: EINVAL if the file was read, but is no summary of ours. */
int summary_read(const char *folder, struct intern_pool *texts, struct summary *summary,
                 struct err *err);

#endif
