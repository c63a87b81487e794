/* Every threshold of the causes of a slowdown, beyond those that they share with the findings. A
 * value that equals its threshold meets it. */
#ifndef CORE_FLEET_CAUSE_THRESHOLDS_H
#define CORE_FLEET_CAUSE_THRESHOLDS_H

#include "core/base/number.h"

#define CAUSE_CHANGED_RATIO 1.1 /* from which input and slots count as changed */
#define CAUSE_WORSE_RATIO 1.5   /* from which a symptom that both runs have counts */
#define CAUSE_SPILL_FLOOR_BYTES MIB

/* The part of a difference that a cause must account for. Stages that run side by side lose more
 * time in all than their query does, so the difference is at least a part of their sum. */
#define CAUSE_SUPPORT_SHARE 0.4
#define CAUSE_SIDE_BY_SIDE_SHARE 0.5

/* What the evidence speaks of */
#define EVIDENCE_BYTES_RATIO 1.5   /* rows, unless the bytes say over this much more */
#define EVIDENCE_MAIN_SHARE 0.5    /* without a cause: the place that has this part of the time */
#define EVIDENCE_MENTION_SHARE 0.1 /* in a mixture: each cause that has this part */

#endif
