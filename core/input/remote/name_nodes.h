/* From an address of HDFS to the web servers of its NameNodes, by Hadoop's settings.
 *
 *   hdfs://SERVICE, hdfs://HOST[:RPC_PORT], hdfs:// (fs.defaultFS)
 *   viewfs://[TABLE]                                 a mount table, whose links lead to the above
 *   webhdfs://SERVICE, webhdfs://HOST[:HTTP_PORT]    and swebhdfs: for TLS */
#ifndef CORE_INPUT_REMOTE_NAME_NODES_H
#define CORE_INPUT_REMOTE_NAME_NODES_H

#include "core/base/arena.h"
#include "core/base/err.h"

#define NAME_NODE_LIMIT 16

struct name_nodes {
    const char *urls[NAME_NODE_LIMIT]; /* each is a scheme, a host and a port */
    size_t len;                        /* at least 1 */
    const char *path;                  /* on them, and escaped; it may be empty */
};

/* webhdfs: or swebhdfs:. */
bool address_is_webhdfs(const char *address);
/* The texts go into `texts`. */
int name_nodes_find(struct name_nodes *nodes, const char *address, struct arena *texts,
                    struct err *err);

#endif
