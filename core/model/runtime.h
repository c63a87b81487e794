/* Which engine ran the application, and what Spark calls that engine's operators. */
#ifndef CORE_MODEL_RUNTIME_H
#define CORE_MODEL_RUNTIME_H

#include "core/model/app.h"

/* Call it whenever the Spark properties have changed. An engine that was on once stays on. */
void runtime_detect(struct app *app);
/* SPARK, SPARK_RAPIDS, PHOTON or AURON. */
const char *runtime_name(enum spark_runtime runtime);

/* Whether a path is that of a RAPIDS Accelerator or cuDF jar. */
bool is_rapids_jar(struct str path);

/* `node` with Photon's and Auron's operators under the names of their Spark counterparts. */
struct tree_node runtime_spark_names(struct app *app, struct tree_node node);

#endif
