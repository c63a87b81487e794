/* "Did you mean ...?" */
#ifndef CMD_NEAREST_H
#define CMD_NEAREST_H

#include "core/base/str.h"

/* Set `typed` and zero the rest. */
struct nearest {
    struct str typed;
    const char *best; /* NULL while no candidate is near enough to suggest */
    size_t distance;
};

void nearest_consider(struct nearest *nearest, const char *candidate);

#endif
