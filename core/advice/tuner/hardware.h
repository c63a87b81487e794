/* The GPUs, instance types and platforms that the tuner knows. */
#ifndef CORE_ADVICE_TUNER_HARDWARE_H
#define CORE_ADVICE_TUNER_HARDWARE_H

#include "core/base/buf.h"

struct gpu {
    const char *name;
    int64_t memory_mib;
    /* For applications that shuffle much; 0 where no figure is established. */
    int64_t advisory_mib, initial_partitions;
};

/* A worker. It runs one executor for each GPU. */
struct machine {
    const char *name; /* the instance type, or NULL */
    int64_t cores, memory_mib, gpus;
    struct gpu gpu;
};

/* What a platform offers. */
struct provider {
    const char *platform;
    const char *usual_instance, *usual_driver; /* NULL on premises */
    double reserved_share; /* of a worker's memory, which executors cannot have */
    bool sizes_executors;  /* it sets their number, cores and overhead itself */
};

/* Takes "t4" as well as "Tesla T4" or "nvidia-tesla-t4". NULL if the GPU is not known. */
const struct gpu *gpu_find(const char *name);
/* The one that is assumed when nothing names a GPU. */
const struct gpu *gpu_usual(void);
void gpu_list_names(struct buf *out);

/* On premises for NULL. */
const struct provider *provider_find(const char *platform);
/* The provider's usual worker, or its nearest with `gpu` if that is not NULL. False on premises. */
bool provider_usual_machine(const struct provider *provider, const struct gpu *gpu,
                            struct machine *machine);

/* The instance type with this many GPUs, or with its least if `gpus` is 0. `*provider` becomes the
 * first that offers it. */
bool instance_find(const char *name, int64_t gpus, struct machine *machine,
                   const struct provider **provider);
void instance_list_names(struct buf *out);

#endif
