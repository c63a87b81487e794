/* A worker process: profiles one log after another, as the scheduler hands them over. */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "core/views/options.h"

/* Returns when the scheduler closes the channel. */
int worker_serve(const struct profile_options *options, struct err *err);

#endif
