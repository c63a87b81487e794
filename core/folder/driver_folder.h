#ifndef CORE_FOLDER_DRIVER_FOLDER_H
#define CORE_FOLDER_DRIVER_FOLDER_H

#include "core/views/options.h"

/* Reads a driver log, and publishes driver/ in `profile_directory`. With `tune`, which is for a
 * run without event logs, the report also has the auto-tuner's advice. */
int driver_folder_write(const char *driver_log_path, const char *profile_directory,
                        const struct profile_options *options, bool tune, struct err *err);

#endif
