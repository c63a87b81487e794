/* The search of a bucket, where a directory is only the shared start of some keys. */
#include <errno.h>
#include <fnmatch.h>

#include "core/input/address.h"
#include "scheduler/discover/probe.h"
#include "scheduler/discover/remote.h"

/* Lists the objects that start with `prefix`. It keeps those that `pattern` matches, or that lie in
 * a directory that it matches; or all, if there is none. */
static int list_objects(struct search *search, const char *prefix, const char *pattern,
                        struct err *err)
{
    struct str bucket = str_between(prefix, address_split(prefix).path.at);
    size_t directory_len = (size_t)(strrchr(prefix, '/') + 1 - prefix);
    entry_list objects = {0};
    int rc = source_list(prefix, &objects, err);

    for (size_t i = 0; rc == 0 && i < objects.len; i++) {
        struct source_entry *object = &objects.items[i];
        char *name = xasprintf("%.*s/%s", STR_ARGS(bucket), object->name);

        if (text_starts_with(name, prefix) && !path_is_litter(name + directory_len) &&
            (!pattern || name_matches(name, pattern, FNM_PATHNAME | FNM_LEADING_DIR))) {
            file_list_add(&search->files, xstrdup(name),
                          (struct log_part){.address = name,
                                            .size = object->size,
                                            .mtime_ns = object->mtime_ns,
                                            .etag = object->etag});
            object->etag = NULL;
        } else {
            free(name);
        }
    }
    entry_list_release(&objects);
    return rc;
}

/* As a directory, and failing that as a pattern. */
static int search_prefix(struct search *search, const char *address, struct err *err)
{
    char *name = xasprintf("%.*s", (int)strlen(address) - text_ends_with(address, "/"), address);
    char *prefix = xasprintf("%s/", name);
    int rc = list_objects(search, prefix, NULL, err);

    if (rc == 0 && !search->files.len && name_has_wildcard(name)) {
        prefix[strcspn(prefix, WILDCARDS)] = '\0';
        rc = list_objects(search, prefix, name, err);
        search_group(search);
    } else {
        search_group_directory(search, name);
    }
    free(prefix);
    free(name);
    return rc;
}

/* An object is tried first, since reading one needs no right to list the bucket. Some stores also
 * answer for a directory, with an empty object. */
static void search_address(struct search *search, const char *address)
{
    bool may_be_object =
        address_split(address).path.len && !text_ends_with(address, "/") && !strchr(address, '*');
    struct probe probe = {0};
    struct err err;

    if (may_be_object)
        probe_address(&probe, address);
    if (may_be_object && !probe.exists && !probe.answer.status) {
        search_fail(search, address, "cannot read it: %s", probe.err.message);
    } else if (!probe.exists || !probe.answer.size) {
        int rc = search_prefix(search, address, &err);

        if (rc < 0 && !probe.exists)
            search_fail(search, address, "cannot list it: %s", err.message);
    }
    if (!search->logs.len && probe.exists)
        probe_add_logs(&probe, search, xstrdup(address), address);
    else if (!search->logs.len && may_be_object && probe.err.system_error != ENOENT)
        search_fail(search, address, "cannot read it: %s", probe.err.message);
    else if (!search->logs.len)
        search_fail(search, address, "no object is at, below or matched by this address");
}

/* A log has one name, whichever of S3's schemes reached it. */
void keys_search(struct search *search, const char *input)
{
    struct url url = address_split(input);
    struct str scheme = source_of(input) == &s3_source ? STR("s3") : url.scheme;
    char *address = xasprintf("%.*s://%s", STR_ARGS(scheme), url.host.at);

    search_address(search, address);
    free(address);
}
