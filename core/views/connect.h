/* The tables of a Spark Connect server, and the files of its statements. */
#ifndef CORE_VIEWS_CONNECT_H
#define CORE_VIEWS_CONNECT_H

#include "core/views/profile.h"

extern const struct view connect_sessions_view, connect_operations_view;

/* connect_statements/ID.txt, for each statement that the model has kept. */
int connect_statements_write(const struct profile *profile, const char *staged_folder,
                             struct err *err);

#endif
