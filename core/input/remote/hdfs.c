/* HDFS through WebHDFS: SCHEME://[USER@]AUTHORITY/PATH[?QUERY]. The query, such as a delegation
 * token, is passed on. name_nodes.h says where each scheme leads. */
#include <inttypes.h>
#include <pthread.h>
#include <pwd.h>
#include <unistd.h>

#include "core/base/map.h"
#include "core/base/number.h"
#include "core/input/address.h"
#include "core/input/remote/name_nodes.h"
#include "core/input/source.h"

#define API_PATH "/webhdfs/v1"
#define PASSWD_ENTRY_MAX 4096
#define ADVICE_WEBHDFS \
    "HDFS is read through WebHDFS: turn it on (dfs.webhdfs.enabled) and let HADOOP_CONF_DIR hold " \
    "the cluster's hdfs-site.xml, or give an HttpFS gateway as webhdfs://HOST:PORT/PATH"

/* The URL of each NameNode that has failed, to the number of the failure. */
static struct text_map failed_nodes;
static struct arena failure_texts;
static int64_t nfailures;
static pthread_mutex_t failures_lock = PTHREAD_MUTEX_INITIALIZER;

/* The one whose last failure is longest ago. It stays the choice for as long as it answers. */
static const char *choose_node(const struct name_nodes *nodes)
{
    const char *best = NULL;
    int64_t oldest = INT64_MAX;

    pthread_mutex_lock(&failures_lock);
    for (size_t i = 0; i < nodes->len; i++) {
        const int64_t *failure = text_map_get(&failed_nodes, str_of(nodes->urls[i]));

        if ((failure ? *failure : 0) < oldest) {
            oldest = failure ? *failure : 0;
            best = nodes->urls[i];
        }
    }
    pthread_mutex_unlock(&failures_lock);
    return best;
}

static void note_failure(const char *url)
{
    struct str node = str_between(url, address_split(url).path.at);

    pthread_mutex_lock(&failures_lock);

    int64_t *failure = text_map_get(&failed_nodes, node);

    if (!failure) {
        failure = ARENA_NEW(&failure_texts, int64_t, 1);
        text_map_put(&failed_nodes, str_of(arena_text(&failure_texts, node)), failure);
    }
    *failure = ++nfailures;
    pthread_mutex_unlock(&failures_lock);
}

/* Chosen as Hadoop's own client does. A cluster with Kerberos takes no notice of it. */
static void add_user(struct buf *url, struct url parts)
{
    const char *name = getenv("HADOOP_USER_NAME");
    struct passwd account, *found = NULL;
    char texts[PASSWD_ENTRY_MAX];

    if (text_contains(parts.query.at, "user.name=") || text_contains(parts.query.at, "delegation="))
        return;
    if (parts.user.len) {
        buf_printf(url, "&user.name=%.*s", (int)strcspn(parts.user.at, ":@"), parts.user.at);
        return;
    }
    if ((!name || !*name) && getpwuid_r(geteuid(), &account, texts, sizeof texts, &found) == 0)
        name = found ? found->pw_name : NULL;
    query_add(url, "user.name", name);
}

static int prepare(const struct http_request *request, struct transfer_request *sent,
                   struct err *err)
{
    struct url parts = address_split(request->address);
    struct arena texts = {0};
    struct name_nodes nodes;
    int rc = name_nodes_find(&nodes, request->address, &texts, err);

    if (rc == 0) {
        char *path = percent_decode(str_of(nodes.path)); /* it may be typed with bare blanks */

        buf_printf(&sent->url, "%s" API_PATH, choose_node(&nodes));
        percent_encode(&sent->url, str_of(*path ? path : "/"), "/");
        buf_printf(&sent->url, "?%s", request->query);
        free(path);
        if (request->range.offset)
            buf_printf(&sent->url, "&offset=%" PRId64, request->range.offset);
        if (request->range.length)
            buf_printf(&sent->url, "&length=%" PRId64, request->range.length);
        if (parts.query.len)
            buf_printf(&sent->url, "&%.*s", STR_ARGS(parts.query));
        add_user(&sent->url, parts);
        sent->follows_redirects = sent->negotiates = true;
    }
    arena_release(&texts);
    return rc;
}

static bool has_other_node(const char *address)
{
    struct arena texts = {0};
    struct name_nodes nodes;
    struct err unused;
    bool has_other = name_nodes_find(&nodes, address, &texts, &unused) == 0 && nodes.len > 1;

    arena_release(&texts);
    return has_other;
}

static void review(const struct http_request *request, struct http_failure *failure,
                   struct err *err)
{
    int status = failure->answer->status;
    bool is_standby = str_is(failure->code, "StandbyException") ||
                      str_is(failure->code, "ObserverRetryOnActiveException");
    /* An RPC port answers in plain text, and a NameNode without WebHDFS with a web page. */
    bool is_other_service =
        status == HTTP_NOT_FOUND && *failure->page && str_trim(str_of(failure->page)).at[0] != '{';

    if ((is_standby || !status) && has_other_node(request->address)) {
        note_failure(failure->url);
        if (is_standby || failure->verdict == HTTP_RETRY_LATER)
            failure->verdict = HTTP_RETRY_NOW;
    } else if (is_standby) {
        err_add_advice(err, "name the active NameNode, or a name service of HADOOP_CONF_DIR");
    }
    if (is_other_service)
        err->system_error = 0;
    if (is_other_service || (!status && !address_is_webhdfs(request->address)))
        err_add_advice(err, ADVICE_WEBHDFS);
    else if (status == HTTP_UNAUTHORIZED)
        err_add_advice(err,
                       "get a Kerberos ticket with kinit, or set KRB5_CLIENT_KTNAME to a keytab");
}

static const struct http_service webhdfs = {
    .prepare = prepare, .review = review, .has_range_in_url = true};

static struct stream *open_file(const char *address, struct byte_range range,
                                struct http_answer *answer, struct err *err)
{
    return http_open(&(struct http_request){&webhdfs, address, .query = "op=OPEN", .range = range},
                     answer, err);
}

static int add_entries(const json_t *holder, entry_list *entries, struct err *err)
{
    const json_t *statuses = json_object_get(json_object_get(holder, "FileStatuses"), "FileStatus");

    if (!json_is_array(statuses))
        return err_set(err, "the server's answer is not a WebHDFS listing");
    for (size_t i = 0; i < json_array_size(statuses); i++) {
        const json_t *status = json_array_get(statuses, i);
        int64_t size = json_integer_value(json_object_get(status, "length"));
        int64_t mtime_ms = json_integer_value(json_object_get(status, "modificationTime"));

        VEC_PUSH(*entries, (struct source_entry){
                               .name = xstrdup(text_or(json_text(status, "pathSuffix"), "")),
                               .is_directory = text_equal(json_text(status, "type"), "DIRECTORY"),
                               .size = MAX(size, 0),
                               .mtime_ns = time_in_ns(mtime_ms, NS_PER_MS),
                           });
    }
    return 0;
}

/* A page's token is the name of the last entry before it. */
static int add_batch(const json_t *page, struct buf *token, entry_list *entries, struct err *err)
{
    const json_t *listing = json_object_get(page, "DirectoryListing");
    size_t before = entries->len;

    buf_reset(token);
    if (add_entries(json_object_get(listing, "partialListing"), entries, err) < 0)
        return -1;
    if (json_integer_value(json_object_get(listing, "remainingEntries")) <= 0)
        return 0;
    if (entries->len > before)
        buf_add_text(token, entries->items[entries->len - 1].name);
    return token->len ? 0 : err_set(err, "the listing stops early, with an empty page");
}

static int list_page(const char *address, struct buf *token, entry_list *entries, struct err *err)
{
    struct buf query = {0};
    struct http_answer answer;

    query_add(&query, "op", "LISTSTATUS_BATCH");
    query_add(&query, "startAfter", buf_text(token));

    struct http_request request = {&webhdfs, address, .query = buf_text(&query)};
    json_t *page = http_fetch_json(&request, &answer, err);
    int rc = page ? add_batch(page, token, entries, err) : -1;

    /* Gateways, and Hadoop before 2.8, have no pages. */
    if (!page && !token->len && answer.status == HTTP_BAD_REQUEST) {
        request.query = "op=LISTSTATUS";
        page = http_fetch_json(&request, &answer, err);
        rc = page ? add_entries(page, entries, err) : -1;
    }
    json_decref(page);
    buf_release(&query);
    return rc;
}

#define CSRF_HEADER "X-XSRF-HEADER: sparkprof\n"

/* HDFS keeps no types, and HttpFS accepts only this one. With Expect, the bytes are sent only after
 * the NameNode's redirect. */
static int put_file(const char *address, const char *headers, struct str bytes, struct err *err)
{
    struct http_request request = {&webhdfs,
                                   address,
                                   .method = "PUT",
                                   .query = "op=CREATE&overwrite=true",
                                   .headers = CSRF_HEADER
                                   "Content-Type: application/octet-stream\nExpect: 100-continue\n",
                                   .body = bytes};

    (void)headers;
    return http_fetch(&request, NULL, NULL, err);
}

static int remove_file(const char *address, struct err *err)
{
    struct http_request request = {&webhdfs, address, .method = "DELETE", .query = "op=DELETE",
                                   .headers = CSRF_HEADER};

    return http_fetch(&request, NULL, NULL, err);
}

const struct source hdfs_source = {.schemes = {"hdfs", "viewfs", "webhdfs", "swebhdfs"},
                                   .shape = SOURCE_TREE,
                                   .open = open_file,
                                   .list_page = list_page,
                                   .put = put_file,
                                   .remove = remove_file};
