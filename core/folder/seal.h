/* The sizes of a folder's files, by which a folder that a power cut has damaged is known. */
#ifndef CORE_FOLDER_SEAL_H
#define CORE_FOLDER_SEAL_H

#include "core/base/file.h"

/* Zeroed means none. The caller releases `files`. */
struct seal {
    int64_t summary_hash;
    struct buf files; /* "SIZE NAME\n" for each file but the summary; empty in format 1 */
};

/* Appends the lines for the files that are in `folder` and below it. */
int seal_list_files(const char *folder, struct buf *files, struct err *err);
/* Fails if a listed file is missing, or has another size. */
int seal_check(const char *files, const char *folder, struct err *err);

#endif
