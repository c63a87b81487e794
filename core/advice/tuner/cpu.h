/* The parts of the advice for an application that does not use the GPU. */
#ifndef CORE_ADVICE_TUNER_CPU_H
#define CORE_ADVICE_TUNER_CPU_H

#include "core/advice/tuner/rules.h"

/* In local mode the driver runs the tasks. */
static inline const char *heap_setting(const struct sheet *sheet)
{
    return sheet->manager == MANAGER_LOCAL ? DRIVER_MEMORY : EXECUTOR_MEMORY;
}

/* Makes the tasks of spilling stages smaller. Returns the worst stage for which no setting does,
 * or NULL. */
const struct stage_fact *tune_for_spills(struct sheet *sheet, const struct profile *profile);
/* Comes after tune_for_spills, which it does not undo. */
void tune_for_small_tasks(struct sheet *sheet, const struct profile *profile,
                          const struct stage_fact *stage);
/* False if this application cannot have adaptive execution. */
bool enable_adaptive(struct sheet *sheet, const struct app *app, const char *reason);

#endif
