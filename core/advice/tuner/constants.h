/* Every figure that the tuner's rules use, under the name by which --tuning-configs changes it. */
#ifndef CORE_ADVICE_TUNER_CONSTANTS_H
#define CORE_ADVICE_TUNER_CONSTANTS_H

#include "core/advice/tuner/yaml_tree.h"

/* The member, its kind, the entry's name and key in the file, and the built-in value. A SIZE is in
 * bytes; a BULK is a size of 1 MiB or more; a RESERVE is a fraction, or negative for "not given".
 */
/* clang-format off */
#define TUNING_CONSTANTS(X) \
    X(max_gpu_tasks, COUNT, "CONC_GPU_TASKS", "max", "4") \
    X(gpu_bytes_per_task, BULK, "GPU_MEM_PER_TASK", "default", "7500m") \
    X(executor_gpus, COUNT, "EXECUTOR_GPU_RESOURCE_AMT", "default", "1") \
    X(task_gpus, NUMBER, "TASK_GPU_RESOURCE_AMT", "default", "0.001") \
    X(worker_gpus, COUNT, "WORKER_GPU_COUNT", "default", "1") \
    X(usual_cores, COUNT, "CORES_PER_EXECUTOR", "default", "16") \
    X(heap_bytes_per_core, BULK, "HEAP_PER_CORE", "default", "2g") \
    X(off_heap_bytes_per_core, SIZE, "OFFHEAP_PER_CORE", "default", "2g") \
    X(heap_overhead_share, FRACTION, "HEAP_OVERHEAD_FRACTION", "default", "0.1") \
    X(min_pinned_bytes, SIZE, "PINNED_MEMORY", "default", "2g") \
    X(max_pinned_bytes, SIZE, "PINNED_MEMORY", "max", "8g") \
    X(pinned_share_of_limit, FRACTION, "PINNED_MEM_OFFHEAP_RATIO", "default", "0.5") \
    X(min_spill_pool_bytes, SIZE, "SPILL_MEMORY", "default", "2g") \
    X(reserved_bytes, SIZE, "NON_EXECUTOR_MEM", "default", "0") \
    X(reserved_share, RESERVE, "NON_EXECUTOR_MEM_FRACTION", "default", "-1") \
    X(bytes_in_flight, BULK, "MAX_BYTES_IN_FLIGHT", "default", "4g") \
    X(batch_bytes, BULK, "BATCH_SIZE_BYTES", "default", "2147483647") \
    X(min_task_input_bytes, BULK, "TASK_INPUT_SIZE_THRESHOLD", "min", "128m") \
    X(max_task_input_bytes, BULK, "TASK_INPUT_SIZE_THRESHOLD", "max", "256m") \
    X(split_bytes, BULK, "MAX_PARTITION_BYTES", "default", "512m") \
    X(max_split_bytes, BULK, "MAX_PARTITION_BYTES", "max", "4g") \
    X(shuffle_partitions, COUNT, "SHUFFLE_PARTITIONS", "default", "200") \
    X(partition_multiplier, COUNT, "SHUFFLE_PARTITION_MULTIPLIER", "default", "2") \
    X(few_partitions, COUNT, "AQE_MIN_INITIAL_PARTITION_NUM", "default", "200") \
    X(busy_input_bytes, SIZE, "AQE_INPUT_SIZE_THRESHOLD", "default", "35000") \
    X(busy_shuffle_bytes, SIZE, "AQE_SHUFFLE_READ_THRESHOLD", "default", "50000") \
    X(min_partition_bytes, SIZE, "AQE_MIN_PARTITION_SIZE", "default", "4m") \
    X(advisory_bytes, BULK, "AQE_ADVISORY_PARTITION_SIZE", "default", "128m") \
    X(parallelism_first, FLAG, "AQE_COALESCE_PARALLELISM_FIRST", "default", "false") \
    X(max_broadcast_bytes, SIZE, "AQE_AUTO_BROADCAST_JOIN_THRESHOLD", "default", "100m") \
    X(auto_optimize_shuffle, FLAG, "DATABRICKS_AUTO_OPTIMIZE_SHUFFLE_ENABLED", "default", "false") \
    X(min_read_threads, COUNT, "MULTITHREAD_READ_NUM_THREADS", "min", "20") \
    X(max_read_threads, COUNT, "MULTITHREAD_READ_NUM_THREADS", "max", "1000") \
    X(read_threads_per_core, NUMBER, "MULTITHREAD_READ_CORE_MULTIPLIER", "default", "2") \
    X(combine_bytes, SIZE, "READER_MULTITHREADED_COMBINE_THRESHOLD", "default", "10m") \
    X(combine_wait_ms, COUNT, "READER_MULTITHREADED_COMBINE_WAIT_TIME", "default", "1000") \
    X(distinct_read_percent, NUMBER, "DISTINCT_READ_THRESHOLD", "default", "50") \
    X(repeated_read_bytes, SIZE, "READ_SIZE_THRESHOLD", "default", "100g") \
    X(file_cache, FLAG, "FILE_CACHE_ENABLED", "default", "false") \
    X(kryo_buffer_bytes, BULK, "KRYO_SERIALIZER_BUFFER", "max", "512m") \
    X(max_gc_share, NUMBER, "JVM_GCTIME_FRACTION", "max", "0.3") \
    X(locality_wait, TEXT, "LOCALITY_WAIT", "default", "0") \
    X(no_huge_pages_option, TEXT, "EMR_THP_DISABLE_FLAG", "default", "-XX:-UseTransparentHugePages") \
    X(cpu_partition_bytes, BULK, "CPU_PARTITION_SIZE", "default", "64m") \
    X(cpu_task_ms, COUNT, "CPU_TASK_TIME_MS", "max", "30000") \
    X(cpu_min_split_bytes, BULK, "CPU_SPLIT_SIZE", "min", "8m") \
    X(cpu_spill_headroom, NUMBER, "CPU_SPILL_HEADROOM", "default", "2") \
    X(cpu_memory_growth, NUMBER, "CPU_MEMORY_GROWTH", "default", "1.5") \
    X(cpu_max_heap_bytes, BULK, "CPU_HEAP_SIZE", "max", "64g")
/* clang-format on */

#define CONSTANT_TYPE_COUNT int64_t
#define CONSTANT_TYPE_SIZE int64_t
#define CONSTANT_TYPE_BULK int64_t
#define CONSTANT_TYPE_NUMBER double
#define CONSTANT_TYPE_FRACTION double
#define CONSTANT_TYPE_RESERVE double
#define CONSTANT_TYPE_FLAG bool
#define CONSTANT_TYPE_TEXT const char *

/* The rules that `pluginConfigs` can turn off. */
enum optional_rule {
    RULE_DELTA_WRITE = 1,
    RULE_DRIVER_HUGE_PAGES = 2,
    RULE_EXECUTOR_HUGE_PAGES = 4
};

struct constants {
#define X(member, kind, ...) CONSTANT_TYPE_##kind member;
    TUNING_CONSTANTS(X)
#undef X
    unsigned disabled_rules;
};

void constants_init(struct constants *constants);
/* Applies a --tuning-configs file, whose texts must outlive the constants. */
int constants_override(struct constants *constants, struct yaml_file *file);

#endif
