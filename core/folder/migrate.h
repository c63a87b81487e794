/* From a folder of format 1 to one of today's. */
#ifndef CORE_FOLDER_MIGRATE_H
#define CORE_FOLDER_MIGRATE_H

#include "core/folder/folder.h"

/* Removes the secrets that format 1 let through, guards the formulas that it did not, and records
 * the files' sizes. Each file is replaced in one durable step, and the summary last, so a migration
 * that dies is simply done again. `*had_secrets` is set if any was found. */
int folder_migrate(const struct app_folder *folder, bool *had_secrets, struct err *err);

#endif
