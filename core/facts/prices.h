/* What an hour of a cluster's resources costs, in the user's own currency. */
#ifndef CORE_FACTS_PRICES_H
#define CORE_FACTS_PRICES_H

#include "core/model/settings.h"

/* Zeroed means that none were given. */
struct prices {
    bool are_given;
    double core, gb, gpu;
};

/* What an executor holds besides each of its cores. */
struct core_share {
    double gb, gpus;
};

/* From the executors' heap, overhead, off-heap memory and GPUs, as the settings request them. */
struct core_share core_share_of(const struct properties *spark, int64_t executor_cores);
double prices_per_core_hour(const struct prices *prices, struct core_share share);
/* With enough places to show one core for one second. */
struct decimal core_hours_of(int64_t core_ms);
/* The cost of holding executors for `core_ms`. Absent without prices, or if `core_ms` is. */
struct decimal prices_cost(const struct prices *prices, struct core_share share, int64_t core_ms);

#endif
