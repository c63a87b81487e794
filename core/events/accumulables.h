/* "Accumulables": up to nine tenths of a large log's bytes. */
#ifndef CORE_EVENTS_ACCUMULABLES_H
#define CORE_EVENTS_ACCUMULABLES_H

#include "core/events/decoder.h"

/* These append to the list, with each entry's "Update" for a task, and its "Value" for a stage. */
bool read_task_accumulables(struct cursor *c, accumulable_list *list);
bool read_stage_accumulables(struct cursor *c, accumulable_list *list);

/* These put decoder->accumulables into the model. */
void add_task_updates(struct decoder *decoder, struct stage_attempt *attempt);
void add_closing_values(struct decoder *decoder, struct stage *stage);

/* An accumulator's value in any of its spellings: 12, 1.5, 1.0E10, 00:00:01.234 (as ms) and
 * "0.74GB (794526105 bytes)". The result has 0 or ACCUMULATOR_PLACES places, and is absent for
 * any other text. */
struct decimal accumulable_parse(struct str text);

#endif
