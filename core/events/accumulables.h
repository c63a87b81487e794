/* "Accumulables": up to nine tenths of a large log's bytes. */
#ifndef CORE_EVENTS_ACCUMULABLES_H
#define CORE_EVENTS_ACCUMULABLES_H

#include "core/events/digest.h"

struct accumulables {
    struct accumulable *items; /* in the reader's room */
    size_t len;
};

/* Keeps each entry's "Value". */
bool read_stage_accumulables(struct cursor *c, struct event_reader *reader,
                             struct accumulables *list);
void add_closing_values(struct decoder *decoder, struct stage *stage, struct accumulables list);

/* A task's "Update"s are not kept with the task, but added to columns that it shares with the other
 * tasks of its group. Reading appends them to reader->updates, and changes no column. */
bool read_task_updates(struct cursor *c, struct event_reader *reader);
/* Adds reader->updates to the columns of `group`. Gives the chain of those that this has begun. */
const struct update_column *gather_task_updates(struct event_reader *reader,
                                                const struct task_group *group);
/* Puts such a chain into the model, with what the later tasks of the batch have added. */
void add_task_updates(struct decoder *decoder, struct stage_attempt *attempt,
                      const struct update_column *columns);

/* An accumulator's value in any of its spellings: 12, 1.5, 1.0E10, 00:00:01.234 (as ms) and
 * "0.74GB (794526105 bytes)". The result has 0 or ACCUMULATOR_PLACES places, and is absent for
 * any other text. */
struct decimal accumulable_parse(struct str text);

#endif
