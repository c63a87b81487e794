/* Where an application ran: the platform, and the cluster that the log shows. */
#ifndef CORE_VIEWS_PLATFORM_H
#define CORE_VIEWS_PLATFORM_H

#include "core/views/profile.h"

/* Whether `name` is a value of --platform, such as "emr" or "dataproc-l4". */
int platform_check_name(const char *name, struct err *err);
/* The --platform value if there is one; otherwise the platform that the properties show. */
const char *platform_of(const struct profile *profile);

/* cluster_information.json and spark_rapids_build_info.json */
int platform_write_files(const struct profile *profile, const char *staged_folder, struct err *err);

#endif
