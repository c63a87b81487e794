/* The size of a CPU application's tasks: smaller where they spill, larger where they are tiny. */
#ifndef CORE_ADVICE_TUNER_CPU_TASKS_H
#define CORE_ADVICE_TUNER_CPU_TASKS_H

#include "core/advice/tuner/rules.h"

/* Makes the tasks of spilling stages smaller. Returns the worst stage for which no setting does,
 * or NULL. */
const struct stage_fact *tune_for_spills(struct sheet *sheet, const struct profile *profile);
/* Comes after tune_for_spills, which it does not undo. */
void tune_for_small_tasks(struct sheet *sheet, const struct profile *profile,
                          const struct stage_fact *stage);
/* False if this application cannot have adaptive execution. */
bool enable_adaptive(struct sheet *sheet, const struct app *app, const char *reason);

#endif
