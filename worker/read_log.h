/* The first half of a worker's job: from a log to a finished model. */
#ifndef WORKER_READ_LOG_H
#define WORKER_READ_LOG_H

#include "core/model/app.h"
#include "worker/profile_log.h"

/* How the reading went. Zeroed at first; the caller releases `remarks`. */
struct reading {
    int64_t events;
    struct buf remarks; /* what the log lacks, starting with "incomplete:" if it stops early */
};

/* LOG_PROFILED means that `app` is finished. Any other outcome gives its reason in `err`. */
enum log_outcome read_log(const struct log_job *job, struct app *app, struct reading *reading,
                          struct err *err);

/* Adds one more remark, after those that are there. */
void reading_remark(struct reading *reading, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
