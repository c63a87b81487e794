/* The two JSON files that tell what an application ran on. */
#ifndef CORE_FOLDER_PLATFORM_FILES_H
#define CORE_FOLDER_PLATFORM_FILES_H

#include "core/views/profile.h"

/* cluster_information.json and spark_rapids_build_info.json */
int platform_write_files(const struct profile *profile, const char *staged_folder, struct err *err);

#endif
