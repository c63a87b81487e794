/* Stages that run side by side share the time that passes. */
#ifndef CORE_FLEET_CAUSE_OVERLAP_H
#define CORE_FLEET_CAUSE_OVERLAP_H

#include <stddef.h>
#include <stdint.h>

struct overlap {
    int64_t start_ms, length_ms; /* NO_VALUE if it is not known, or did not run */
    double
        share; /* of its length that is its own: a third, if two others ran beside it throughout */
};

/* Sets each share. It is 1 for one that ran alone, or at no known time. */
void overlaps_measure(struct overlap *spans, size_t count);

#endif
