/* The second half of a worker's job: every file of an application's folder but its summary. */
#ifndef WORKER_WRITE_FOLDER_H
#define WORKER_WRITE_FOLDER_H

#include "core/views/profile.h"

/* The folder must exist. */
int write_folder(const struct profile *profile, const char *staged_folder, struct err *err);

#endif
