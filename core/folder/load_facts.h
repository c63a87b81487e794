/* The facts of an application, read back from its folder. */
#ifndef CORE_FOLDER_LOAD_FACTS_H
#define CORE_FOLDER_LOAD_FACTS_H

#include "core/folder/folder.h"

/* Fills zeroed `facts`, which the caller releases also on failure. The texts of `facts->app` are
 * the folder's own. */
int facts_load(struct facts *facts, const struct app_folder *folder, struct err *err);
/* The same with the queries alone, which is much less to read. */
int facts_load_queries(struct facts *facts, const struct app_folder *folder, struct err *err);

#endif
