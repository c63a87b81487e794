/* The settings that the tuner reads as numbers, or that several of its rules share. */
#ifndef CORE_ADVICE_TUNER_NAMES_H
#define CORE_ADVICE_TUNER_NAMES_H

#include "core/base/number.h"

/* The largest count and size that the tuner takes from anywhere. With them its sums and products
 * fit 64 bits. */
#define TUNER_MAX_COUNT INT64_C(2147483647)
#define TUNER_MAX_SIZE_BYTES (GIB * MIB)

#define EXECUTOR_CORES "spark.executor.cores"
#define EXECUTOR_INSTANCES "spark.executor.instances"
#define EXECUTOR_MEMORY "spark.executor.memory"
#define EXECUTOR_OVERHEAD "spark.executor.memoryOverhead"
#define OLD_EXECUTOR_OVERHEAD "spark.yarn.executor.memoryOverhead" /* before Spark 2.3 */
#define EXECUTOR_GPUS "spark.executor.resource.gpu.amount"
#define DRIVER_MEMORY "spark.driver.memory"
#define PYTHON_MEMORY "spark.executor.pyspark.memory"
#define OFF_HEAP_ENABLED "spark.memory.offHeap.enabled"
#define OFF_HEAP_SIZE "spark.memory.offHeap.size"
#define KRYO_BUFFER "spark.kryoserializer.buffer.max"
#define MIN_EXECUTORS "spark.dynamicAllocation.minExecutors"
#define INITIAL_EXECUTORS "spark.dynamicAllocation.initialExecutors"
#define MAX_EXECUTORS "spark.dynamicAllocation.maxExecutors"

#define DEFAULT_PARALLELISM "spark.default.parallelism"
#define SHUFFLE_PARTITIONS "spark.sql.shuffle.partitions"
#define SPLIT_SIZE "spark.sql.files.maxPartitionBytes"
#define FILE_OPEN_COST "spark.sql.files.openCostInBytes"
#define ADAPTIVE "spark.sql.adaptive.enabled"
#define SKEW_JOIN "spark.sql.adaptive.skewJoin.enabled"
#define ADVISORY_SIZE "spark.sql.adaptive.advisoryPartitionSizeInBytes"
#define ADAPTIVE_BROADCAST "spark.sql.adaptive.autoBroadcastJoinThreshold"
#define COALESCE "spark.sql.adaptive.coalescePartitions.enabled"
#define INITIAL_PARTITIONS "spark.sql.adaptive.coalescePartitions.initialPartitionNum"
#define LEGACY_INITIAL_PARTITIONS "spark.sql.adaptive.maxNumPostShufflePartitions"
#define MIN_PARTITION_SIZE "spark.sql.adaptive.coalescePartitions.minPartitionSize"
#define PARALLELISM_FIRST "spark.sql.adaptive.coalescePartitions.parallelismFirst"

#define PLUGIN_PREFIX "spark.rapids."
#define BATCH_SIZE "spark.rapids.sql.batchSizeBytes"
#define PINNED_POOL "spark.rapids.memory.pinnedPool.size"
#define SPILL_POOL "spark.rapids.memory.spillPool.size"
#define HOST_LIMIT_ENABLED "spark.rapids.memory.host.offHeapLimit.enabled"
#define HOST_LIMIT_SIZE "spark.rapids.memory.host.offHeapLimit.size"
#define BYTES_IN_FLIGHT "spark.rapids.shuffle.multiThreaded.maxBytesInFlight"

struct setting_type {
    const char *name;
    int64_t unit_bytes; /* what a bare number counts if it is a size, otherwise 0 */
    bool is_count;
    const char *spark_default; /* NULL if there is none, or if it depends on the release */
};

/* A setting that is not listed is plain text without a default. */
const struct setting_type *setting_type_of(const char *name);
/* A count, or a size in bytes. NO_VALUE if `text` is NULL, malformed, negative or absurdly large.
 */
int64_t setting_number(const char *name, const char *text);

static inline int64_t setting_default(const char *name)
{
    return setting_number(name, setting_type_of(name)->spark_default);
}

#endif
