#include "core/input/remote/name_nodes.h"

#include "core/input/address.h"
#include "core/input/remote/hadoop_config.h"

#define LIST_SEPARATORS ", \t\r\n"
#define RPC_KEY "dfs.namenode.rpc-address"

struct lookup {
    const struct hadoop_config *config;
    struct arena *texts;
    const char *scheme; /* "http" or "https" */
    struct name_nodes *nodes;
};

bool address_is_webhdfs(const char *address)
{
    return address_has_scheme(address, "webhdfs") || address_has_scheme(address, "swebhdfs");
}

static const char *setting(const struct lookup *lookup, const char *key)
{
    return hadoop_config_value(lookup->config, key, lookup->texts);
}

/* The ":PORT" that ends `authority`, or else its end. */
static const char *port_of(const char *authority)
{
    const char *colon = strrchr(authority, ':');

    return colon && !strchr(colon, ']') ? colon : authority + strlen(authority);
}

static struct str host_of(const char *authority)
{
    return str_between(authority, port_of(authority));
}

/* `suffix` is that of the node's settings, such as ".SERVICE.NODE". A web address that is not set,
 * or that means every interface, takes the host of `rpc_address`. */
static void add_node(const struct lookup *lookup, const char *suffix, const char *rpc_address)
{
    const char *key = arena_printf(lookup->texts, "dfs.namenode.%s-address", lookup->scheme);
    const char *own =
        *suffix ? setting(lookup, arena_printf(lookup->texts, "%s%s", key, suffix)) : NULL;
    const char *web = text_or(own, text_or(setting(lookup, key), ""));
    const char *usual_port = text_equal(lookup->scheme, "https") ? ":9871" : ":9870";
    bool has_host = own && host_of(own).len && !str_is(host_of(own), "0.0.0.0");
    struct str host = host_of(has_host ? own : text_or(rpc_address, ""));
    struct name_nodes *nodes = lookup->nodes;

    if (host.len && nodes->len < NAME_NODE_LIMIT)
        nodes->urls[nodes->len++] =
            arena_printf(lookup->texts, "%s://%.*s%s", lookup->scheme, STR_ARGS(host),
                         *port_of(web) ? port_of(web) : usual_port);
}

/* Adds nothing if `name` is no name service. */
static void add_service(const struct lookup *lookup, const char *name)
{
    struct arena *texts = lookup->texts;
    const char *listed = setting(lookup, arena_printf(texts, "dfs.ha.namenodes.%s", name));
    const char *ids = text_or(listed, "");

    do { /* a service with one NameNode lists none */
        int len = (int)strcspn(ids, LIST_SEPARATORS);
        const char *suffix = arena_printf(texts, ".%s%s%.*s", name, len ? "." : "", len, ids);

        add_node(lookup, suffix, setting(lookup, arena_printf(texts, RPC_KEY "%s", suffix)));
        ids += len;
        ids += strspn(ids, LIST_SEPARATORS);
    } while (*ids);
}

/* The settings may know the host as one of a name service's. */
static void add_host(const struct lookup *lookup, const char *authority)
{
    VEC_EACH (property, lookup->config->properties) {
        const char *rpc_address =
            text_starts_with(property->name, RPC_KEY ".") ? setting(lookup, property->name) : NULL;

        if (rpc_address &&
            (text_equal(rpc_address, authority) || str_is(host_of(rpc_address), authority))) {
            add_node(lookup, property->name + strlen(RPC_KEY), authority);
            return;
        }
    }
    add_node(lookup, "", authority);
}

/* The address to which the longest link of a viewfs: mount table leads `path`, or NULL. */
static const char *follow_link(const struct lookup *lookup, struct str table, struct str path)
{
    struct arena *texts = lookup->texts;
    const char *prefix = arena_printf(texts, "fs.viewfs.mounttable.%.*s.link",
                                      STR_ARGS(table.len ? table : STR("default")));
    const char *target = NULL;
    size_t len = path.len;

    for (; len; len--) {
        if (len < path.len && path.at[len] != '/')
            continue;

        char *mount_point = percent_decode((struct str){path.at, len});

        target = setting(lookup, arena_printf(texts, "%s.%s", prefix, mount_point));
        free(mount_point);
        if (target)
            break;
    }
    if (!target)
        target = setting(lookup, arena_printf(texts, "%sFallback", prefix));
    if (!target)
        return NULL;
    return arena_printf(texts, "%.*s%.*s", (int)strlen(target) - text_ends_with(target, "/"),
                        target, (int)(path.len - len), path.at + len);
}

/* Gives an address with an authority, and with another scheme than viewfs:. */
static int resolve(const struct lookup *lookup, const char **address, struct err *err)
{
    struct url url = address_split(*address);

    if (!url.host.len && address_is_webhdfs(*address))
        return err_set(err, "the address lacks the NameNode, as in webhdfs://HOST:9870/PATH");
    if (!url.host.len) {
        const char *usual = text_or(setting(lookup, "fs.defaultFS"), "");
        struct str host = address_scheme(usual).at ? address_split(usual).host : STR("");

        if (address_has_scheme(usual, "viewfs") ||
            (address_has_scheme(usual, "hdfs") && address_has_scheme(*address, "hdfs")))
            *address =
                arena_printf(lookup->texts, "%.*s://%.*s%.*s", STR_ARGS(address_scheme(usual)),
                             STR_ARGS(host), STR_ARGS(url.path));
        url = address_split(*address);
    }
    if (address_has_scheme(*address, "viewfs")) {
        *address = follow_link(lookup, url.host, url.path);
        if (!*address || !(address_has_scheme(*address, "hdfs") || address_is_webhdfs(*address)))
            return err_set(err, "no link of the mount table in %s leads from it to HDFS",
                           lookup->config->directory);
    }
    if (!address_split(*address).host.len)
        return err_set(err,
                       "the address lacks the NameNode, and no fs.defaultFS in %s names one; set "
                       "HADOOP_CONF_DIR",
                       lookup->config->directory);
    return 0;
}

int name_nodes_find(struct name_nodes *nodes, const char *address, struct arena *texts,
                    struct err *err)
{
    static const struct hadoop_config no_settings;
    struct url url = address_split(address);
    bool is_complete = address_is_webhdfs(address) && *port_of(arena_text(texts, url.host));
    struct lookup lookup = {is_complete ? &no_settings : hadoop_config_get(err), texts,
                            .nodes = nodes};

    if (!lookup.config || resolve(&lookup, &address, err) < 0)
        return -1;
    url = address_split(address);

    const char *authority = arena_text(texts, url.host);
    bool is_web = address_is_webhdfs(address);
    bool uses_tls = is_web ? address_has_scheme(address, "swebhdfs")
                           : text_equal(setting(&lookup, "dfs.http.policy"), "HTTPS_ONLY");

    lookup.scheme = uses_tls ? "https" : "http";
    *nodes = (struct name_nodes){.path = arena_text(texts, url.path)};
    if (is_web && *port_of(authority))
        nodes->urls[nodes->len++] = arena_printf(texts, "%s://%s", lookup.scheme, authority);
    else
        add_service(&lookup, arena_text(texts, host_of(authority)));
    if (!nodes->len)
        add_host(&lookup, authority);
    return nodes->len ? 0 : err_set(err, "the address lacks the NameNode's host");
}
