/* The middle of some figures. */
#ifndef CORE_FLEET_TRENDS_MEDIAN_H
#define CORE_FLEET_TRENDS_MEDIAN_H

#include <stddef.h>

/* Sorts `values`, of which there is at least one. */
double median_of(double *values, size_t count);

#endif
