/* Hadoop's core-site.xml and hdfs-site.xml. */
#ifndef CORE_INPUT_REMOTE_HADOOP_CONFIG_H
#define CORE_INPUT_REMOTE_HADOOP_CONFIG_H

#include "core/base/arena.h"
#include "core/base/err.h"
#include "core/base/map.h"

struct hadoop_property {
    const char *name, *value; /* the value as it is written */
    bool is_final;
};

/* Zeroed means empty. */
struct hadoop_config {
    const char *directory;
    VEC(struct hadoop_property) properties; /* in the order read, with repeats */
    struct text_map in_force;               /* a name, to its struct hadoop_property */
    struct arena texts;
};

/* That of HADOOP_CONF_DIR, else of HADOOP_HOME, else of /etc/hadoop/conf. It is read once, and
 * lasts as long as the process. NULL on failure. */
const struct hadoop_config *hadoop_config_get(struct err *err);
/* Trimmed, and with each ${NAME} and ${env.NAME} replaced. NULL if it is unset or empty. */
const char *hadoop_config_value(const struct hadoop_config *config, const char *name,
                                struct arena *texts);

/* A file that is not there has no settings. */
int hadoop_config_read(struct hadoop_config *config, const char *directory, struct err *err);
void hadoop_config_release(struct hadoop_config *config);

#endif
