/* What the GPU rules need to know of an application's work. */
#ifndef CORE_ADVICE_TUNER_WORKLOAD_H
#define CORE_ADVICE_TUNER_WORKLOAD_H

#include "core/views/oom_signals.h"

struct workload {
    /* Over the queries that ran tasks; 0 without any. */
    double mean_input_bytes, mean_shuffle_bytes, mean_gc_share;
    int64_t max_task_input_bytes;
    int64_t max_exchange_bytes; /* the data size of the largest GPU exchange */

    bool shuffle_spilled;
    bool spill_is_skewed; /* a task of a spilling stage read far more shuffle data than the rest */
    struct oom_signals oom;

    double distinct_scan_percent; /* locations against scans; 100 without scans */
    int64_t repeated_scan_bytes;  /* read from Parquet locations that were scanned twice or more */
};

struct workload workload_of(const struct profile *profile);

#endif
