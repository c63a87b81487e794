/* Which runs of a job are held against one another, and what a slow cluster added to them. */
#ifndef CORE_FLEET_TRENDS_SERIES_H
#define CORE_FLEET_TRENDS_SERIES_H

#include "core/fleet/trends/fit.h"

enum measure { MEASURE_DURATION, MEASURE_CORE_TIME };

/* Fits the job's recent whole runs, without what a slow cluster added. `fit` is zeroed, or was used
 * before. False if there are too few, or if the job is a stream, which lasts until it is stopped.
 */
bool series_fit(struct fit *fit, const struct job_history *job, enum measure measure);

/* A time in which most jobs were slow. */
struct slow_spell {
    int64_t start_ms, end_ms; /* the first and the last start in it */
    size_t nruns;
    double ratio; /* the mean */
};

typedef VEC(struct slow_spell) spell_list;

/* Sets each run's `cluster_excess`, and lists the spells by time. */
void series_find_slow_spells(struct fleet_history *fleet, spell_list *spells);

#endif
