/* Progress on standard error: a bar on a terminal, and otherwise one plain line for each log. */
#ifndef SCHEDULER_PROGRESS_H
#define SCHEDULER_PROGRESS_H

#include "core/base/buf.h"

enum progress_style { PROGRESS_NONE, PROGRESS_LINES, PROGRESS_BAR };

struct progress {
    enum progress_style style;
    size_t logs, logs_done;
    int64_t bytes, bytes_done;
    bool is_drawn;
};

struct progress progress_start(bool quiet, size_t logs, int64_t bytes);
/* `outcome` is one word. */
void progress_log_done(struct progress *progress, const char *address, int64_t bytes,
                       const char *outcome);
/* `bytes_under_way` is what has been read of the logs that are not done. */
void progress_draw(struct progress *progress, int64_t bytes_under_way, int64_t elapsed_ms);
/* Takes the bar off the screen. */
void progress_finish(struct progress *progress);

#endif
