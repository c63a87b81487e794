/* "Accumulables": up to nine tenths of a large log's bytes. */
#ifndef CORE_EVENTS_ACCUMULABLES_H
#define CORE_EVENTS_ACCUMULABLES_H

#include "core/events/digest.h"

struct accumulables {
    struct accumulable *items; /* in the reader's room */
    size_t len;
};

/* These keep each entry's "Update" for a task, and its "Value" for a stage. */
bool read_task_accumulables(struct cursor *c, struct event_reader *reader,
                            struct accumulables *list);
bool read_stage_accumulables(struct cursor *c, struct event_reader *reader,
                             struct accumulables *list);

/* These put them into the model. */
void add_task_updates(struct decoder *decoder, struct stage_attempt *attempt,
                      struct accumulables list);
void add_closing_values(struct decoder *decoder, struct stage *stage, struct accumulables list);

/* An accumulator's value in any of its spellings: 12, 1.5, 1.0E10, 00:00:01.234 (as ms) and
 * "0.74GB (794526105 bytes)". The result has 0 or ACCUMULATOR_PLACES places, and is absent for
 * any other text. */
struct decimal accumulable_parse(struct str text);

#endif
