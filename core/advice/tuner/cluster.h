/* The GPU cluster that the tuner would run an application on. */
#ifndef CORE_ADVICE_TUNER_CLUSTER_H
#define CORE_ADVICE_TUNER_CLUSTER_H

#include "core/base/intern.h"
#include "core/views/profile.h"

struct recommended_cluster {
    int64_t executors; /* 0 if their number is not known; the rest is then not set */
    int64_t cores_per_executor, gpus_per_node;
    int64_t nodes; /* -1 on premises */
    const char *gpu, *worker_type;
    const char *driver_type;       /* NULL if only the log can tell */
    const char *usual_driver_type; /* NULL on premises */
};

/* Fails if a file of the tuner's cannot be read. The texts go into `texts`. */
int cluster_recommend(const struct profile *profile, struct intern_pool *texts,
                      struct recommended_cluster *cluster, struct err *err);

#endif
