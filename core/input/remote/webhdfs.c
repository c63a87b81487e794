#include "core/input/remote/webhdfs.h"

#include <pwd.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/input/address.h"

bool address_is_webhdfs(const char *address)
{
    return address_has_scheme(address, "webhdfs") || address_has_scheme(address, "swebhdfs");
}

/* Chosen as Hadoop's own client does. A cluster with Kerberos takes no notice of it. */
static void add_user(struct buf *url, struct url parts)
{
    const char *name = getenv("HADOOP_USER_NAME");

    if (parts.query.at &&
        (strstr(parts.query.at, "user.name=") || strstr(parts.query.at, "delegation=")))
        return;
    if (parts.user.len) {
        buf_printf(url, "&user.name=%.*s", (int)strcspn(parts.user.at, ":@"), parts.user.at);
        return;
    }
    if (!name || !*name) {
        const struct passwd *account = getpwuid(geteuid());

        name = account ? account->pw_name : NULL;
    }
    if (name) {
        buf_add_text(url, "&user.name=");
        percent_encode(url, str_of(name), "");
    }
}

static void add_url(struct buf *url, const char *address, const char *operation)
{
    struct url parts = address_split(address);
    bool secure = address_has_scheme(address, "swebhdfs");
    const char *colon = memrchr(parts.host.at, ':', parts.host.len);

    buf_printf(url, "%s://%.*s", secure ? "https" : "http", STR_ARGS(parts.host));
    if (!colon || parts.host.at[parts.host.len - 1] == ']')
        buf_add_text(url, secure ? ":9871" : ":9870");
    buf_printf(url, "/webhdfs/v1%.*s%s?op=%s", STR_ARGS(parts.path), parts.path.len ? "" : "/",
               operation);
    if (parts.query.len)
        buf_printf(url, "&%.*s", STR_ARGS(parts.query));
    add_user(url, parts);
}

struct stream *webhdfs_open(const char *address, int64_t offset, struct http_answer *answer,
                            struct err *err)
{
    struct buf url = {0};

    add_url(&url, address, "OPEN");

    struct http_request request = {.url = buf_text(&url), .offset_parameter = "offset"};
    struct stream *body = http_open(&request, offset, answer, err);

    buf_release(&url);
    return body;
}

static int add_entries(const json_t *holder, hdfs_entry_list *entries, struct err *err)
{
    const json_t *statuses = json_object_get(json_object_get(holder, "FileStatuses"), "FileStatus");

    if (!json_is_array(statuses))
        return err_set(err, "the server's answer is not a WebHDFS listing");
    for (size_t i = 0; i < json_array_size(statuses); i++) {
        const json_t *status = json_array_get(statuses, i);
        const char *type = json_string_value(json_object_get(status, "type"));
        int64_t size = json_integer_value(json_object_get(status, "length"));
        int64_t mtime_ms = json_integer_value(json_object_get(status, "modificationTime"));

        VEC_PUSH(*entries, (struct hdfs_entry){
                               .name = xstrdup(text_or(
                                   json_string_value(json_object_get(status, "pathSuffix")), "")),
                               .is_directory = text_equal(type, "DIRECTORY"),
                               .size = MAX(size, 0),
                               .mtime_ns = time_in_ns(mtime_ms, NS_PER_MS),
                           });
    }
    return 0;
}

static json_t *get_listing(const char *address, const char *operation, const char *after,
                           struct http_answer *answer, struct err *err)
{
    struct buf url = {0};

    add_url(&url, address, operation);
    if (after) {
        buf_add_text(&url, "&startAfter=");
        percent_encode(&url, str_of(after), "");
    }

    json_t *page = http_get_json(buf_text(&url), answer, err);

    buf_release(&url);
    return page;
}

/* For gateways, and Hadoop before 2.8, which have no pages. */
static int list_at_once(const char *address, hdfs_entry_list *entries, struct http_answer *answer,
                        struct err *err)
{
    json_t *page = get_listing(address, "LISTSTATUS", NULL, answer, err);
    int rc = page ? add_entries(page, entries, err) : -1;

    json_decref(page);
    return rc;
}

int webhdfs_list(const char *address, hdfs_entry_list *entries, struct http_answer *answer,
                 struct err *err)
{
    for (const char *after = NULL;; after = entries->items[entries->len - 1].name) {
        json_t *page = get_listing(address, "LISTSTATUS_BATCH", after, answer, err);

        if (!page)
            return !after && answer->status == HTTP_BAD_REQUEST
                       ? list_at_once(address, entries, answer, err)
                       : -1;

        const json_t *listing = json_object_get(page, "DirectoryListing");
        bool has_more = json_integer_value(json_object_get(listing, "remainingEntries")) > 0;
        size_t before = entries->len;
        int rc = add_entries(json_object_get(listing, "partialListing"), entries, err);

        json_decref(page);
        if (rc < 0 || !has_more)
            return rc;
        if (entries->len == before || text_equal(after, entries->items[entries->len - 1].name))
            return err_set(err, "the server sends the same page again and again");
    }
}

void hdfs_entry_list_release(hdfs_entry_list *entries)
{
    VEC_EACH (entry, *entries)
        free(entry->name);
    VEC_RELEASE(*entries);
}
