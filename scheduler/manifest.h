/* manifest.jsonl: what each log held when it was last read, so that --incremental need not open it.
 *
 * An outdated entry is forgotten, on disk, before its log is read again, and the new one is
 * appended once the folder is published. So at whatever moment a run dies, no entry vouches for a
 * folder that it should not. The file is only a cache: a line that cannot be read costs the time to
 * read one log. */
#ifndef SCHEDULER_MANIFEST_H
#define SCHEDULER_MANIFEST_H

#include "core/folder/folder.h"

/* clang-format off */
#define MANIFEST_COLUMNS(X) \
    X(TEXT, log_address, "eventLog", "text", "The log") \
    X(INT, stamp, "stamp", "hash", "Of its fingerprint, the options and the program's version") \
    X(TEXT, skip_reason, "skipReason", "text", "Set if it is no event log") \
    X(INT, latest_start_ms, "latestStart", "epoch ms", "The application started then or earlier") \
    X(TEXT, app_id, "appId", "id", "Set if it was profiled") \
    X(INT, attempt, "attemptId", "id", "As in the summary") \
    X(TEXT, app_name, "appName", "text", "As in the summary") \
    X(BOOL, has_end, "hasEnd", "flag", "As in the summary") \
    X(INT, events, "events", "count", "As in the summary")
/* clang-format on */

TABLE_ROW(manifest_entry, MANIFEST_COLUMNS);

struct manifest {
    const char *directory;
    VEC(struct manifest_slot *) slots;
    struct text_map by_address;
    struct intern_pool texts;
    bool has_changed; /* the file is not what manifest_save() would write */
    int journal_fd;   /* -1 until the first append after a save */
};

/* A missing file is an empty manifest. Release it also after a failure. */
int manifest_load(struct manifest *manifest, const char *directory, struct err *err);
const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *address);
/* Both take effect on disk with the next save. */
void manifest_forget(struct manifest *manifest, const char *address);
void manifest_retain(struct manifest *manifest,
                     bool (*is_wanted)(void *context, const struct manifest_entry *entry),
                     void *context);
/* Appends to the file at once. The entry's texts must outlive the manifest. */
int manifest_record(struct manifest *manifest, const struct manifest_entry *entry, struct err *err);
/* Rewrites the file, sorted by address, if anything has changed. */
int manifest_save(struct manifest *manifest, struct err *err);
void manifest_release(struct manifest *manifest);

#endif
