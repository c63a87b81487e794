#include "core/facts/prices.h"

#define HOUR_PLACES 4
#define COST_PLACES 4
#define COST_SCALE 1e4

struct core_share core_share_of(const struct properties *spark, int64_t executor_cores)
{
    int64_t heap = setting_bytes(spark, "spark.executor.memory", MIB, GIB);
    int64_t overhead =
        setting_bytes(spark, "spark.executor.memoryOverhead", MIB, MAX(heap / 10, 384 * MIB));
    int64_t off_heap = setting_bool(spark, "spark.memory.offHeap.enabled", false)
                           ? setting_bytes(spark, "spark.memory.offHeap.size", 1, 0)
                           : 0;
    double cores = (double)MAX(executor_cores, 1);

    return (struct core_share){
        .gb = ((double)heap + (double)overhead + (double)off_heap) / (double)GIB / cores,
        .gpus = setting_double(spark, "spark.executor.resource.gpu.amount", 0) / cores,
    };
}

double prices_per_core_hour(const struct prices *prices, struct core_share share)
{
    return prices->core + prices->gb * share.gb + prices->gpu * share.gpus;
}

struct decimal core_hours_of(int64_t core_ms)
{
    return decimal_ratio(core_ms, HOUR_MS, HOUR_PLACES);
}

struct decimal prices_cost(const struct prices *prices, struct core_share share, int64_t core_ms)
{
    double per_hour = prices_per_core_hour(prices, share);

    if (!prices->are_given || core_ms == NO_VALUE)
        return NO_DECIMAL;
    return (struct decimal){number_round(per_hour * (double)core_ms / HOUR_MS * COST_SCALE),
                            COST_PLACES};
}
