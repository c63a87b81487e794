#include "scheduler/discover/remote.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "core/base/hash.h"
#include "core/input/address.h"
#include "core/input/remote/history_server.h"
#include "core/input/remote/s3.h"
#include "core/input/remote/webhdfs.h"
#include "core/input/zip.h"

#define ADVICE_HDFS "use webhdfs://NAMENODE:9870/PATH, or mount the file system"
#define ADVICE_GOOGLE \
    "use s3://BUCKET/PATH with AWS_ENDPOINT_URL=https://storage.googleapis.com and an HMAC key, " \
    "or mount the bucket with gcsfuse"
#define ADVICE_AZURE "mount the container with blobfuse2, or give a log's https: address with a SAS"

static const struct {
    const char *scheme, *advice;
} unsupported[] = {
    {"hdfs", ADVICE_HDFS},   {"viewfs", ADVICE_HDFS},
    {"gs", ADVICE_GOOGLE},   {"abfs", ADVICE_AZURE},
    {"abfss", ADVICE_AZURE}, {"wasb", ADVICE_AZURE},
    {"wasbs", ADVICE_AZURE}, {"dbfs", "use the mounted path, /dbfs/PATH"},
};

static void refuse_scheme(struct search *search, const char *input)
{
    const char *advice = "use a path, or a file:, s3:, webhdfs: or http(s): address";

    for (size_t i = 0; i < ARRAY_LEN(unsupported); i++) {
        if (address_has_scheme(input, unsupported[i].scheme))
            advice = unsupported[i].advice;
    }
    search_fail(search, input, "%.*s: addresses cannot be read; %s",
                STR_ARGS(address_scheme(input)), advice);
}

/* What the first bytes and the headers of a single resource say. */
struct probe {
    struct http_answer answer;
    bool exists, is_zip, is_web_page;
    struct err err;
};

static void probe_body(struct probe *probe, struct stream *body)
{
    if (!body)
        return;

    struct feed *head = feed_new(body);

    probe->exists = feed_fill(head, strlen(ZIP_MAGIC), &probe->err) >= 0;
    probe->is_zip = feed_starts_with(head, STR(ZIP_MAGIC)) && probe->answer.size;

    struct str text = str_trim((struct str){(const char *)head->at, feed_len(head)});

    probe->is_web_page = text.len && text.at[0] == '<';
    stream_free(&head->stream);
}

/* Takes over `name`. */
static void add_probed(struct search *search, char *name, const char *address,
                       const struct probe *probe)
{
    struct listed_file file = {.part = {.address = xstrdup(address),
                                        .size = probe->answer.size,
                                        .mtime_ns = probe->answer.mtime_ns}};

    file.name = name;
    if (probe->answer.etag[0])
        file.part.etag = xstrdup(probe->answer.etag);
    search_add_named(search, &file, probe->is_zip);
}

/* Lists the objects that start with `prefix`. It keeps those that `pattern` matches, or that lie in
 * a directory that it matches; or all, if there is none. */
static int list_s3(struct search *search, const char *prefix, const char *pattern, struct err *err)
{
    size_t directory_len = (size_t)(strrchr(prefix, '/') + 1 - prefix);
    file_list objects = {0};
    int rc = s3_list(prefix, &objects, err);

    VEC_EACH (object, objects) {
        if (rc < 0 || !text_starts_with(object->name, prefix) ||
            path_is_litter(object->name + directory_len) ||
            (pattern && !name_matches(object->name, pattern, FNM_PATHNAME | FNM_LEADING_DIR)))
            continue;
        VEC_PUSH(search->files, *object);
        *object = (struct listed_file){0};
    }
    file_list_release(&objects);
    return rc;
}

/* As a directory, and failing that as a pattern. */
static int search_s3_prefix(struct search *search, const char *address, struct err *err)
{
    char *name = xasprintf("%.*s", (int)strlen(address) - text_ends_with(address, "/"), address);
    char *prefix = xasprintf("%s/", name);
    int rc = list_s3(search, prefix, NULL, err);

    if (rc == 0 && !search->files.len && name_has_wildcard(name)) {
        prefix[strcspn(prefix, WILDCARDS)] = '\0';
        rc = list_s3(search, prefix, name, err);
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
static void search_s3(struct search *search, const char *input)
{
    struct url url = address_split(input);
    char *address = xasprintf("s3://%s", url.host.at);
    bool may_be_object = url.path.len && !text_ends_with(address, "/") && !strchr(address, '*');
    struct probe probe = {0};
    struct err err;

    if (url.user.at) {
        search_fail(
            search, input,
            "keys do not belong in an S3 address; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
        free(address);
        return;
    }
    if (may_be_object)
        probe_body(&probe, s3_open(address, 0, &probe.answer, &probe.err));
    if (may_be_object && !probe.exists && !probe.answer.status) {
        search_fail(search, address, "cannot read it: %s", probe.err.message);
    } else if (!probe.exists || !probe.answer.size) {
        int rc = search_s3_prefix(search, address, &err);

        if (rc < 0 && !probe.exists)
            search_fail(search, address, "cannot list it: %s", err.message);
    }
    if (!search->logs.len && probe.exists)
        add_probed(search, xstrdup(address), address, &probe);
    else if (!search->logs.len && may_be_object && probe.answer.status != HTTP_NOT_FOUND)
        search_fail(search, address, "cannot read it: %s", probe.err.message);
    else if (!search->logs.len)
        search_fail(search, address, "no object is at, below or matched by this address");
    free(address);
}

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

static void search_http(struct search *search, const char *url)
{
    enum history_match match = history_match(url);
    struct probe probe = {0};
    struct err err;

    if (match != HISTORY_UNLIKELY && search_history(search, url, &err) == 0)
        return;
    if (match != HISTORY_CERTAIN) {
        struct http_request request = {.url = url};

        probe_body(&probe, http_open(&request, 0, &probe.answer, &probe.err));
    }
    if (probe.exists && !probe.is_web_page) {
        add_probed(search, name_of_url(url), url, &probe);
    } else if (match == HISTORY_UNLIKELY && !probe.exists) {
        char *name = name_of_url(url);

        search_fail(search, name, "cannot read it: %s", probe.err.message);
        free(name);
    } else if (match != HISTORY_UNLIKELY || search_history(search, url, &err) < 0) {
        search_fail(search, url, "cannot list it as a History Server: %s", err.message);
    }
}

static bool is_http(const char *input)
{
    return address_has_scheme(input, "http") || address_has_scheme(input, "https");
}

bool remote_can_open(const char *input)
{
    return is_http(input) || address_is_webhdfs(input) ||
           (address_is_s3(input) && !address_split(input).user.at);
}

void remote_search(struct search *search, const char *input)
{
    if (address_is_s3(input))
        search_s3(search, input);
    else if (address_is_webhdfs(input))
        hdfs_search(search, input);
    else if (is_http(input))
        search_http(search, input);
    else
        refuse_scheme(search, input);
}
