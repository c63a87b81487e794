/* Copies a finished profile directory to a store, which has no renames. Instead, a folder's
 * summary.json is there only while the folder is whole, and the status table comes last. */
#ifndef SCHEDULER_UPLOAD_H
#define SCHEDULER_UPLOAD_H

#include "core/base/err.h"

/* The address of `relative` below the directory at `address`, which the caller frees. */
char *upload_address(const char *address, const char *relative);
/* Writes and removes an empty file in `address`, to fail before the work is done and not after. */
int upload_try(const char *address, struct err *err);
/* Each folder in `directory` replaces the one of its name in `address`. Others there stay. */
int upload_profile(const char *directory, const char *address, struct err *err);

#endif
