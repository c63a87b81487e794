/* Every threshold and rate of the detectors and findings. A rule pairs a ratio with an absolute
 * floor, so that short, healthy jobs stay quiet. A value that equals its threshold meets it.
 * cmd/manual/findings.md lists the same figures. */
#ifndef CORE_ADVICE_THRESHOLDS_H
#define CORE_ADVICE_THRESHOLDS_H

#include "core/base/number.h"

/* skew: the longest task against the typical one, and the delay against the stage's time */
#define SKEW_TIME_RATIO 3
#define SKEW_STAGE_PERCENT 10
#define SKEW_FLOOR_MS 3000
#define SKEW_DATA_RATIO 2
#define SKEW_DATA_FLOOR_ROWS 10000
#define SKEW_DATA_FLOOR_BYTES (8 * MIB)
/* Without more data to explain it, a task must stand out further, and a first task yet further. */
#define STRAGGLER_TIME_RATIO 5
#define STRAGGLER_FLOOR_MS 10000
#define STRAGGLER_FIRST_TASK_FLOOR_MS 30000

/* spill: against what the stage read */
#define SPILL_READ_PERCENT 10
#define SPILL_FLOOR_DISK_BYTES (64 * MIB)
#define SPILL_FLOOR_MEMORY_BYTES (256 * MIB)
#define SPILL_DISK_BYTES_PER_S (50 * MIB)    /* written, and read back */
#define SPILL_MEMORY_BYTES_PER_S (500 * MIB) /* serialised, and merged */
#define SPILL_MAX_COST_PERCENT 50

/* gc: against the tasks' run time */
#define GC_PERCENT 10
#define GC_FLOOR_MS 5000

/* retries: wasted time against task time, or failed and repeated tasks against all */
#define RETRY_PERCENT 5
#define RETRY_FLOOR_MS 2000

/* slow_host */
#define SLOW_HOST_RATIO 1.5
#define SLOW_HOST_FLOOR_MS 10000
#define SLOW_HOST_FLOOR_TASKS 4

/* row_explosion: rows out against rows in */
#define EXPLOSION_RATIO 10
#define EXPLOSION_FLOOR_ROWS 10000000

#endif
