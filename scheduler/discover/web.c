/* An http: or https: address is a History Server's, or a single file's. */
#include <inttypes.h>

#include "core/base/hash.h"
#include "core/input/address.h"
#include "core/input/remote/history_server.h"
#include "scheduler/discover/probe.h"
#include "scheduler/discover/remote.h"

static int search_history(struct search *search, const char *url, struct err *err)
{
    int rc = history_list(url, &search->files, err);

    for (size_t i = 0; rc == 0 && i < search->files.len; i++)
        search_add_named(search, &search->files.items[i], false);
    file_list_release(&search->files);
    if (rc == 0 && !search->logs.len)
        search_fail(search, url, "the History Server has no application or attempt to match");
    return rc;
}

/* A query is never shown, yet it may be all that tells two files apart. */
static char *name_of_url(const char *url)
{
    struct str query = address_split(url).query;
    char *shown = address_shown(url);
    char *name =
        query.len ? xasprintf("%s#%08" PRIx32, shown, (uint32_t)hash_str(query)) : xstrdup(shown);

    free(shown);
    return name;
}

void web_search(struct search *search, const char *url)
{
    enum history_match match = history_match(url);
    struct probe probe = {0};
    struct err err;

    if (match != HISTORY_UNLIKELY && search_history(search, url, &err) == 0)
        return;
    if (match != HISTORY_CERTAIN)
        probe_address(&probe, url);
    if (probe.exists && !probe.is_web_page) {
        probe_add_logs(&probe, search, name_of_url(url), url);
    } else if (match == HISTORY_UNLIKELY && !probe.exists) {
        char *name = name_of_url(url);

        search_fail(search, name, "cannot read it: %s", probe.err.message);
        free(name);
    } else if (match != HISTORY_UNLIKELY || search_history(search, url, &err) < 0) {
        search_fail(search, url, "cannot list it as a History Server: %s", err.message);
    }
}
