#include "core/advice/tuner/hardware.h"

#include <strings.h>

#include "core/views/platform.h"

static const struct gpu gpus[] = {
    {"a10", 24576, 0, 0},   {"a100", 40960, 64, 400}, {"a10g", 24576, 0, 0}, {"k80", 12288, 0, 0},
    {"l20", 49152, 0, 0},   {"l4", 24576, 0, 0},      {"p100", 16384, 0, 0}, {"p4", 8192, 0, 0},
    {"t4", 15109, 32, 800}, {"v100", 16384, 0, 0},
};

static const struct provider providers[] = {
    {PLATFORM_ONPREM, NULL, NULL, 0, false},
    {PLATFORM_DATABRICKS_AWS, "g5.8xlarge", "m6gd.2xlarge", 0.35, true},
    {PLATFORM_DATABRICKS_AZURE, "Standard_NC8as_T4_v3", "Standard_E8ds_v4", 0.3, true},
    {PLATFORM_DATAPROC, "g2-standard-16", "n1-standard-16", 0.2, false},
    {PLATFORM_DATAPROC_GKE, "g2-standard-16", "n1-standard-16", 0.2, false},
    {PLATFORM_DATAPROC_SERVERLESS, "g2-standard-16", "n1-standard-16", 0.2, false},
    {PLATFORM_EMR, "g6.4xlarge", "i3.2xlarge", 0.3, false},
};

/* The count of an instance type to which one, two or four GPUs are attached. */
#define ATTACHED 0

static const struct instance {
    const char *platform, *name;
    int64_t cores, memory_mib, gpus;
    const char *gpu;
} instances[] = {
    {PLATFORM_DATABRICKS_AWS, "g5.xlarge", 4, 16 * 1024, 1, "a10g"},
    {PLATFORM_DATABRICKS_AWS, "g5.2xlarge", 8, 32 * 1024, 1, "a10g"},
    {PLATFORM_DATABRICKS_AWS, "g5.4xlarge", 16, 64 * 1024, 1, "a10g"},
    {PLATFORM_DATABRICKS_AWS, "g5.8xlarge", 32, 128 * 1024, 1, "a10g"},
    {PLATFORM_DATABRICKS_AWS, "g5.12xlarge", 48, 192 * 1024, 4, "a10g"},
    {PLATFORM_DATABRICKS_AWS, "g5.16xlarge", 64, 256 * 1024, 1, "a10g"},
    {PLATFORM_DATABRICKS_AZURE, "Standard_NC4as_T4_v3", 4, 28 * 1024, 1, "t4"},
    {PLATFORM_DATABRICKS_AZURE, "Standard_NC8as_T4_v3", 8, 56 * 1024, 1, "t4"},
    {PLATFORM_DATABRICKS_AZURE, "Standard_NC16as_T4_v3", 16, 110 * 1024, 1, "t4"},
    {PLATFORM_DATABRICKS_AZURE, "Standard_NC64as_T4_v3", 64, 440 * 1024, 4, "t4"},
    {PLATFORM_DATAPROC, "g2-standard-4", 4, 16 * 1024, 1, "l4"},
    {PLATFORM_DATAPROC, "g2-standard-8", 8, 32 * 1024, 1, "l4"},
    {PLATFORM_DATAPROC, "g2-standard-12", 12, 48 * 1024, 1, "l4"},
    {PLATFORM_DATAPROC, "g2-standard-16", 16, 64 * 1024, 1, "l4"},
    {PLATFORM_DATAPROC, "g2-standard-24", 24, 96 * 1024, 2, "l4"},
    {PLATFORM_DATAPROC, "g2-standard-32", 32, 128 * 1024, 1, "l4"},
    {PLATFORM_DATAPROC, "g2-standard-48", 48, 192 * 1024, 4, "l4"},
    {PLATFORM_DATAPROC, "g2-standard-96", 96, 384 * 1024, 8, "l4"},
    {PLATFORM_DATAPROC, "n1-standard-1", 1, 1 * 3840, ATTACHED, "t4"},
    {PLATFORM_DATAPROC, "n1-standard-2", 2, 2 * 3840, ATTACHED, "t4"},
    {PLATFORM_DATAPROC, "n1-standard-4", 4, 4 * 3840, ATTACHED, "t4"},
    {PLATFORM_DATAPROC, "n1-standard-8", 8, 8 * 3840, ATTACHED, "t4"},
    {PLATFORM_DATAPROC, "n1-standard-16", 16, 16 * 3840, ATTACHED, "t4"},
    {PLATFORM_DATAPROC, "n1-standard-32", 32, 32 * 3840, ATTACHED, "t4"},
    {PLATFORM_DATAPROC, "n1-standard-64", 64, 64 * 3840, ATTACHED, "t4"},
    {PLATFORM_DATAPROC, "n1-standard-96", 96, 96 * 3840, ATTACHED, "t4"},
    {PLATFORM_EMR, "g6.xlarge", 4, 16 * 1024, 1, "l4"},
    {PLATFORM_EMR, "g6.2xlarge", 8, 32 * 1024, 1, "l4"},
    {PLATFORM_EMR, "g6.4xlarge", 16, 64 * 1024, 1, "l4"},
    {PLATFORM_EMR, "g6.8xlarge", 32, 128 * 1024, 1, "l4"},
    {PLATFORM_EMR, "g6.12xlarge", 48, 192 * 1024, 4, "l4"},
    {PLATFORM_EMR, "g6.16xlarge", 64, 256 * 1024, 1, "l4"},
};

const struct gpu *gpu_find(const char *name)
{
    static const char separators[] = " -_";

    for (const char *word = text_or(name, ""); *word; word += strspn(word, separators)) {
        size_t len = strcspn(word, separators);

        for (size_t i = 0; i < ARRAY_LEN(gpus); i++)
            if (strlen(gpus[i].name) == len && strncasecmp(word, gpus[i].name, len) == 0)
                return &gpus[i];
        word += len;
    }
    return NULL;
}

const struct gpu *gpu_usual(void)
{
    return gpu_find("l4");
}

void gpu_list_names(struct buf *out)
{
    for (size_t i = 0; i < ARRAY_LEN(gpus); i++)
        buf_printf(out, "%s%s", i ? ", " : "", gpus[i].name);
}

const struct provider *provider_find(const char *platform)
{
    for (size_t i = 0; i < ARRAY_LEN(providers); i++)
        if (text_equal(providers[i].platform, platform))
            return &providers[i];
    return &providers[0];
}

bool instance_find(const char *name, int64_t count, struct machine *machine,
                   const struct provider **provider)
{
    for (const struct instance *type = instances; type < instances + ARRAY_LEN(instances); type++) {
        bool can_attach = type->gpus == ATTACHED && (count == 1 || count == 2 || count == 4);

        if (strcasecmp(type->name, name) != 0 || (count && count != type->gpus && !can_attach))
            continue;
        *machine = (struct machine){type->name, type->cores, type->memory_mib,
                                    count ? count : MAX(type->gpus, 1), *gpu_find(type->gpu)};
        *provider = provider_find(type->platform);
        return true;
    }
    return false;
}

bool provider_usual_machine(const struct provider *provider, const struct gpu *gpu,
                            struct machine *machine)
{
    const struct provider *owner;

    if (!provider->usual_instance || !instance_find(provider->usual_instance, 0, machine, &owner))
        return false;
    if (!gpu || text_equal(gpu->name, machine->gpu.name))
        return true;
    for (const struct instance *type = instances; type < instances + ARRAY_LEN(instances); type++)
        if (text_equal(type->platform, owner->platform) && type->cores == machine->cores &&
            text_equal(type->gpu, gpu->name))
            return instance_find(type->name, 0, machine, &owner);
    machine->name = NULL;
    machine->gpu = *gpu;
    return true;
}

void instance_list_names(struct buf *out)
{
    for (size_t i = 0; i < ARRAY_LEN(instances); i++)
        buf_printf(out, "%s%s", i ? ", " : "", instances[i].name);
}
