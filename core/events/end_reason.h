/* "Task End Reason". */
#ifndef CORE_EVENTS_END_REASON_H
#define CORE_EVENTS_END_REASON_H

#include "core/events/decoder.h"

/* `json` is the object's text within the current line. The message is the one that Spark's UI
 * shows, since that is what people search for. False if the object is malformed. */
bool end_reason_read(struct decoder *decoder, struct str json, struct task_failure *failure);

#endif
