/* The application folders of an output, and the one rule that names them. */
#ifndef CORE_FOLDER_FOLDER_H
#define CORE_FOLDER_FOLDER_H

#include "core/folder/summary.h"

#define PROFILE_DIRECTORY "rapids_4_spark_profile"
#define STATUS_TABLE "profiling_status"
#define RUNTIME_FILE "runtime.properties"
#define MANIFEST_FILE "manifest.jsonl"

struct app_folder {
    const char *path;
    struct summary summary;
};

/* Zeroed means empty. */
struct folder_list {
    VEC(struct app_folder) folders;
    struct intern_pool texts; /* the folders' paths and texts */
};

/* Appends one application folder. */
int folder_list_add(struct folder_list *list, const char *path, struct err *err);
/* Appends a folder whose summary is at hand, and copies its texts. */
void folder_list_add_copy(struct folder_list *list, const struct app_folder *folder);
/* Appends every application folder of `profile_directory`, by name. A directory without a summary
 * is not one of ours and is passed over. */
int folder_list_scan(struct folder_list *list, const char *profile_directory, struct err *err);
/* Keeps the best copy of each attempt, and sorts by start time, then id, then attempt. */
void folder_list_settle(struct folder_list *list);
void folder_list_release(struct folder_list *list);

bool folder_holds(const char *folder, const char *name);

/* Negative if `a` is the better of two copies of one attempt: it has an application end, then
 * more events, then the first address. */
int summary_compare_copies(const struct summary *a, const struct summary *b);
/* The same without the address: 0 if neither copy holds more. */
int summary_compare_contents(const struct summary *a, const struct summary *b);
/* A safe name that is none of the reserved ones, and that no other id or attempt gets. The caller
 * frees it. */
char *folder_name(const char *app_id, int64_t attempt, bool is_highest_attempt);
/* If `name` is that of an earlier attempt, gives the attempt and the length of the name that the
 * highest attempt has. Otherwise 0. */
size_t folder_name_split(const char *name, int64_t *attempt);
/* The length of the reserved name (a report's, say) that `name` starts with, or 0. */
size_t folder_reserved_prefix(const char *name);

#endif
