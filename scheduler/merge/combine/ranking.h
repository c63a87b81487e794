/* Which applications of a fleet are most worth fixing. */
#ifndef SCHEDULER_MERGE_COMBINE_RANKING_H
#define SCHEDULER_MERGE_COMBINE_RANKING_H

#include "core/folder/folder.h"

/* Appends the fleet's totals, the ten applications with the most at stake, and a line for the idle
 * interactive shells, which are not among the ten. */
void ranking_describe(const struct app_folder *apps, size_t napps, struct buf *text);

#endif
