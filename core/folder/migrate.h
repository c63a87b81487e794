/* From a folder of format 1 to one of today's. */
#ifndef CORE_FOLDER_MIGRATE_H
#define CORE_FOLDER_MIGRATE_H

#include "core/folder/folder.h"

/* While an output has this empty file, its reports may hold secrets that its folders no longer do.
 */
#define OLD_SECRETS_FILE ".old-secrets"

/* Removes the secrets that format 1 let through, guards the formulas that it did not, and records
 * the files' sizes. Each file is replaced in one durable step, and the summary last, so a migration
 * that dies is simply done again. `output` gets OLD_SECRETS_FILE before a secret is removed. */
int folder_migrate(const struct app_folder *folder, const char *output, struct err *err);

#endif
