/* Joins earlier outputs into one, as if one sweep had read all their logs. */
#ifndef SCHEDULER_GATHER_H
#define SCHEDULER_GATHER_H

#include "core/base/file.h"
#include "scheduler/keep.h"
#include "scheduler/status.h"

/* Gives `output` the best copy of each run in the profile directories `sources`, as hard links
 * where it can, their history, and one status table. `apps` gets those folders, settled, at their
 * new places. The output may be one of the sources; no other is changed. */
int gather_outputs(const name_list *sources, struct output *output, struct period keep,
                   bool raw_csv, struct folder_list *apps, struct err *err);

#endif
