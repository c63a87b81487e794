/* What a reader of lines does to each line before its turn has come: on any thread, while the line
 * is in that core's cache. The result, a digest, is all that is kept of the line. */
#ifndef CORE_INPUT_DIGESTER_H
#define CORE_INPUT_DIGESTER_H

#include "core/base/arena.h"

struct digester {
    /* Each thread has a state of its own. */
    void *(*new_state)(const void *context);
    void (*free_state)(void *state);
    /* From now on digests go into `room`, and the earlier ones are another thread's. */
    void (*begin)(void *state, struct arena *room);
    /* Never NULL. The digest may point into `line` only if that `lasts`. */
    void *(*digest)(void *state, struct str line, bool lasts);
    const void *context;
};

/* A copy in `room` that ends and is padded as a line is. */
struct str line_copy(struct arena *room, struct str line);

#endif
