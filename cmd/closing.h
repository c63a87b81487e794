/* What is said when a sweep ends. */
#ifndef CMD_CLOSING_H
#define CMD_CLOSING_H

#include <stdio.h>

#include "scheduler/sweep.h"

/* The first few failures, and logs that were skipped as unreadable, with their causes, on standard
 * error. */
void closing_tell_failures(const struct status_list *status);
void closing_tell_counts(FILE *out, const struct sweep_result *result, int64_t elapsed_ms);
/* One application's first findings, or the start of the ranking of many. */
void closing_tell_findings(FILE *out, const struct folder_list *apps, bool with_sizing);

#endif
