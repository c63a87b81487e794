#include "core/input/remote/history_server.h"

#include <ctype.h>

#include "core/base/number.h"
#include "core/input/address.h"

#define API_PATH "/api/v1/applications"

/* Slices of a URL. `application` and `attempt` may be empty. */
struct target {
    enum history_match match;
    struct str server; /* from the scheme on, without a closing slash */
    struct str application, attempt, query;
};

static struct str take_segment(const char **at, const char *end)
{
    while (*at < end && **at == '/')
        ++*at;

    struct str segment = {*at, strcspn(*at, "/?#")};

    *at += segment.len;
    return segment;
}

static struct target parse_target(const char *url)
{
    struct url parts = address_split(url);
    const char *end = parts.path.at + parts.path.len;
    const char *api = memmem(parts.path.at, parts.path.len, API_PATH, strlen(API_PATH));
    const char *page = NULL;
    struct target target = {.query = parts.query};

    /* The last, since a proxy may serve the whole server below /history/. */
    for (const char *at = parts.path.at; (at = strstr(at, HISTORY_PAGE_PATH)) && at < end; at++)
        page = at + strlen(HISTORY_PAGE_PATH) < end ? at : NULL;
    if (!api && !page) {
        bool is_root = !parts.path.len || end[-1] == '/';

        target.match = is_root ? HISTORY_CERTAIN : HISTORY_UNLIKELY;
        target.server = str_between(url, end - (end[-1] == '/'));
        return target;
    }

    const char *rest = api ? api + strlen(API_PATH) : page + strlen(HISTORY_PAGE_PATH);

    target.match = api ? HISTORY_CERTAIN : HISTORY_LIKELY;
    target.server = str_between(url, api ? api : page);
    target.application = take_segment(&rest, end);
    target.attempt = take_segment(&rest, end);
    if (target.attempt.len && !isdigit((unsigned char)target.attempt.at[0]))
        target.attempt.len = 0; /* the name of a tab, or "logs" */
    if (!api)
        target.query.len = 0; /* it belongs to the page */
    return target;
}

enum history_match history_match(const char *url)
{
    return parse_target(url).match;
}

bool history_is_download(const char *url)
{
    return text_contains(url, API_PATH "/") && text_ends_with(url, "/logs");
}

static void add_attempt(const struct target *target, const char *id, const json_t *attempt,
                        file_list *files)
{
    const char *number = json_string_value(json_object_get(attempt, "attemptId"));
    int64_t updated_ms = json_integer_value(json_object_get(attempt, "lastUpdatedEpoch"));
    struct buf path = {0};

    if (target->attempt.len && !str_is(target->attempt, number))
        return;
    percent_encode(&path, str_of(id), "");
    if (number) {
        buf_add_char(&path, '/');
        percent_encode(&path, str_of(number), "");
    }

    struct log_part part = {
        .address = xasprintf("%.*s" API_PATH "/%s/logs", STR_ARGS(target->server), buf_text(&path)),
        .mtime_ns = time_in_ns(updated_ms, NS_PER_MS),
        .is_download = true,
        .may_grow_unseen = !json_is_true(json_object_get(attempt, "completed")),
    };

    file_list_add(
        files, xasprintf("%.*s" HISTORY_PAGE_PATH "%s", STR_ARGS(target->server), path.data), part);
    buf_release(&path);
}

static int add_application(const struct target *target, const json_t *application, file_list *files,
                           struct err *err)
{
    const char *id = json_string_value(json_object_get(application, "id"));
    const json_t *attempts = json_object_get(application, "attempts");

    if (!id || !json_is_array(attempts))
        return err_set(err, "the server's answer is not a History Server's list of applications");
    for (size_t i = 0; i < json_array_size(attempts); i++)
        add_attempt(target, id, json_array_get(attempts, i), files);
    return 0;
}

int history_list(const char *url, file_list *files, struct err *err)
{
    struct target target = parse_target(url);
    char *listing = xasprintf("%.*s" API_PATH "%s%.*s%s%.*s", STR_ARGS(target.server),
                              target.application.len ? "/" : "", STR_ARGS(target.application),
                              target.query.len ? "?" : "", STR_ARGS(target.query));
    json_t *page = http_fetch_json(&(struct http_request){.address = listing}, NULL, err);
    int rc = page ? 0 : -1;

    if (page && !json_is_array(page))
        rc = add_application(&target, page, files, err);
    for (size_t i = 0; rc == 0 && i < json_array_size(page); i++)
        rc = add_application(&target, json_array_get(page, i), files, err);
    json_decref(page);
    free(listing);
    return rc;
}
