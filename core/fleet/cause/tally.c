#include "core/fleet/cause/tally.h"

const char *cause_name(enum cause cause)
{
    static const char *const names[NCAUSES] = {
        [CAUSE_RETRIES] = "retries",
        [CAUSE_FEWER_CORES] = "fewer_cores",
        [CAUSE_SKEW] = "skew",
        [CAUSE_INPUT_GROWTH] = "input_growth",
        [CAUSE_SLOW_HOST] = "slow_host",
        [CAUSE_PLAN_CHANGE] = "plan_change",
        [CAUSE_GC] = "gc",
        [CAUSE_SPILL] = "spill",
        [CAUSE_UNKNOWN] = "unknown",
    };

    return names[cause];
}
