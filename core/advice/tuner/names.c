#include "core/advice/tuner/names.h"

#include "core/model/settings.h"

static const struct setting_type types[] = {
    {EXECUTOR_CORES, .is_count = true},
    {EXECUTOR_INSTANCES, .is_count = true},
    {EXECUTOR_GPUS, .is_count = true},
    {MIN_EXECUTORS, .is_count = true},
    {INITIAL_EXECUTORS, .is_count = true},
    {MAX_EXECUTORS, .is_count = true},
    {DEFAULT_PARALLELISM, .is_count = true},
    {INITIAL_PARTITIONS, .is_count = true},
    {LEGACY_INITIAL_PARTITIONS, .is_count = true},
    {SHUFFLE_PARTITIONS, .is_count = true, .spark_default = "200"},
    {EXECUTOR_MEMORY, .unit_bytes = MIB, .spark_default = "1g"},
    {DRIVER_MEMORY, .unit_bytes = MIB, .spark_default = "1g"},
    {EXECUTOR_OVERHEAD, .unit_bytes = MIB},
    {OLD_EXECUTOR_OVERHEAD, .unit_bytes = MIB},
    {PYTHON_MEMORY, .unit_bytes = MIB},
    {KRYO_BUFFER, .unit_bytes = MIB, .spark_default = "64m"},
    {OFF_HEAP_SIZE, .unit_bytes = 1},
    {SPLIT_SIZE, .unit_bytes = 1, .spark_default = "128m"},
    {FILE_OPEN_COST, .unit_bytes = 1, .spark_default = "4m"},
    {ADVISORY_SIZE, .unit_bytes = 1, .spark_default = "64m"},
    {MIN_PARTITION_SIZE, .unit_bytes = 1, .spark_default = "1m"},
    {BATCH_SIZE, .unit_bytes = 1},
    {PINNED_POOL, .unit_bytes = 1},
    {SPILL_POOL, .unit_bytes = 1},
    {HOST_LIMIT_SIZE, .unit_bytes = 1},
    {BYTES_IN_FLIGHT, .unit_bytes = 1},
    {COALESCE, .spark_default = "true"},
    {SKEW_JOIN, .spark_default = "true"},
    {PARALLELISM_FIRST, .spark_default = "true"},
};

const struct setting_type *setting_type_of(const char *name)
{
    static const struct setting_type plain_text = {0};

    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (text_equal(types[i].name, name))
            return &types[i];
    return &plain_text;
}

int64_t setting_number(const char *name, const char *text)
{
    int64_t unit_bytes = setting_type_of(name)->unit_bytes, number = NO_VALUE;

    if (unit_bytes)
        number = size_parse(text, unit_bytes);
    else if (!text || !str_to_int(str_trim(str_of(text)), &number))
        return NO_VALUE;
    return number >= 0 && number <= (unit_bytes ? TUNER_MAX_SIZE_BYTES : TUNER_MAX_COUNT)
               ? number
               : NO_VALUE;
}
