/* Lays spans of time out in slots, so that no two in a slot overlap. */
#ifndef CORE_RENDER_SLOTS_H
#define CORE_RENDER_SLOTS_H

#include <stddef.h>
#include <stdint.h>

/* A task, stage, job or query on the timeline. There can be millions, so it is small. */
struct bar {
    int64_t start_ms, end_ms; /* start <= end */
    int64_t task_id;          /* NO_VALUE for anything but a task */
    uint32_t subject;         /* the caller's index of what it stands for */
    uint32_t slot;
};

/* Sorts the bars by start, and gives each the lowest slot that is free by then: a bar may start in
 * the millisecond in which another ends. Returns the number of slots, the fewest possible. */
size_t slots_assign(struct bar *bars, size_t count);

#endif
