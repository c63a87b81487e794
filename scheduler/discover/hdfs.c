/* The walk of an HDFS tree. Paths here are unescaped, and the root is "". */
#include "core/input/address.h"
#include "core/input/remote/webhdfs.h"
#include "scheduler/discover/remote.h"

struct hdfs_walk {
    struct search *search;
    struct url url; /* as it was typed */
};

/* The caller frees it. */
static char *address_of(const struct hdfs_walk *walk, const char *path)
{
    const struct url *url = &walk->url;
    struct buf address = {0};

    buf_printf(&address, "%.*s://%.*s%s%.*s", STR_ARGS(url->scheme), STR_ARGS(url->user),
               url->user.at ? "@" : "", STR_ARGS(url->host));
    percent_encode(&address, str_of(path), "/*");
    if (url->query.len)
        buf_printf(&address, "?%.*s", STR_ARGS(url->query));
    return buf_detach(&address);
}

/* HDFS lists an open file with the size and time that it had when its last block was begun. */
static struct listed_file describe_file(const struct hdfs_walk *walk, const char *path,
                                        const struct hdfs_entry *entry)
{
    char *address = address_of(walk, path);

    return (struct listed_file){
        address_shown(address),
        {.address = address,
         .size = entry->size,
         .mtime_ns = entry->mtime_ns,
         .may_grow_unseen = text_ends_with(path, IN_PROGRESS_SUFFIX)},
    };
}

static void fail(struct hdfs_walk *walk, const char *path, const char *cause)
{
    char *address = address_of(walk, path);

    search_fail(walk->search, address, "cannot list it: %s", cause);
    free(address);
}

/* A path that is not there, or no longer, has no entries. */
static void list(struct hdfs_walk *walk, const char *path, hdfs_entry_list *entries)
{
    char *address = address_of(walk, path);
    struct http_answer answer;
    struct err err;

    if (webhdfs_list(address, entries, &answer, &err) < 0 && answer.status != HTTP_NOT_FOUND)
        fail(walk, path, err.message);
    free(address);
}

static void walk_directory(struct hdfs_walk *walk, const char *path, const char *pattern,
                           int depth_left);

/* `pattern` is what the rest of a path must match, and is empty if anything will do. */
static void walk_entries(struct hdfs_walk *walk, const char *path, const hdfs_entry_list *entries,
                         const char *pattern, int depth_left)
{
    const char *rest = strchrnul(pattern, '/');
    char *wanted = xasprintf("%.*s", (int)(rest - pattern), pattern);

    rest += strspn(rest, "/");
    for (size_t i = 0; i < entries->len; i++) {
        const struct hdfs_entry *entry = &entries->items[i];

        if (path_is_litter(entry->name) || (*wanted && !name_matches(entry->name, wanted, 0)))
            continue;

        char *child = xasprintf("%s/%s", path, entry->name);

        if (entry->is_directory)
            walk_directory(walk, child, rest, depth_left - !*wanted);
        else if (!*rest)
            VEC_PUSH(walk->search->files, describe_file(walk, child, entry));
        free(child);
    }
    free(wanted);
}

static void walk_directory(struct hdfs_walk *walk, const char *path, const char *pattern,
                           int depth_left)
{
    hdfs_entry_list entries = {0};

    if (depth_left)
        list(walk, path, &entries);
    else if (walk->search->how->recursive)
        fail(walk, path, "it is past the directory depth limit");
    walk_entries(walk, path, &entries, pattern, depth_left);
    hdfs_entry_list_release(&entries);
}

static void search_exact(struct hdfs_walk *walk, const char *path)
{
    hdfs_entry_list entries = {0};

    list(walk, path, &entries);
    if (entries.len == 1 && !entries.items[0].name[0]) {
        struct listed_file file = describe_file(walk, path, &entries.items[0]);

        search_add_named(walk->search, &file, name_has_suffix(path, ".zip"));
    } else {
        char *name = address_of(walk, path);

        walk_entries(walk, path, &entries, "", search_depth(walk->search));
        search_group_directory(walk->search, name);
        free(name);
    }
    hdfs_entry_list_release(&entries);
}

static void search_pattern(struct hdfs_walk *walk, const char *path)
{
    const char *slash = memrchr(path, '/', strcspn(path, WILDCARDS));
    char *directory = xasprintf("%.*s", (int)(slash - path), path);

    walk_directory(walk, directory, slash + 1, search_depth(walk->search));
    search_group(walk->search);
    free(directory);
}

void hdfs_search(struct search *search, const char *input)
{
    struct hdfs_walk walk = {search, address_split(input)};
    struct url *url = &walk.url;

    if (!url->host.len) {
        search_fail(search, input,
                    "the address lacks the NameNode, as in webhdfs://HOST:9870/PATH");
        return;
    }
    if (url->query.at && url->path.len && !strchr(url->query.at, '=')) { /* a wildcard after all */
        url->path = str_of(url->path.at);
        url->query.len = 0;
    }
    while (url->path.len && url->path.at[url->path.len - 1] == '/')
        url->path.len--;

    char *path = percent_decode(url->path);

    search_exact(&walk, path);
    if (!search->logs.len && name_has_wildcard(path))
        search_pattern(&walk, path);
    if (!search->logs.len)
        fail(&walk, path, "no file is at, below or matched by this address");
    free(path);
}
