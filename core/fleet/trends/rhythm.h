/* What the weekday and the hour do to a job's time. */
#ifndef CORE_FLEET_TRENDS_RHYTHM_H
#define CORE_FLEET_TRENDS_RHYTHM_H

#include "core/fleet/trends/fit.h"

/* Sets each point's `rhythm` and `flat`, from its value and its level. */
void rhythm_find(struct fit *fit);
/* The point that started nearest to `time_ms`, if it is nearer than runs are to one another. */
const struct point *point_near(const struct fit *fit, int64_t time_ms);

#endif
