#include "core/input/remote/s3.h"

#include <stdio.h>

#include "core/input/address.h"

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define HOST_CHARACTERS LOWER_CASE "0123456789-"
#define BUCKET_CHARACTERS HOST_CHARACTERS "._ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* The last bucket that turned out to be in another region than the settings say. */
static struct {
    char name[256];
    char region[sizeof((struct http_answer){0}).bucket_region];
} moved_bucket;

static bool consists_of(struct str text, const char *characters)
{
    return text.len && strspn(text.at, characters) >= text.len;
}

char *s3_url(const struct aws_settings *settings, const char *address)
{
    struct url parts = address_split(address);
    const char *domain =
        text_starts_with(settings->region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    struct buf url = {0};

    if (settings->endpoint) {
        buf_printf(&url, "%s%s%s%.*s", address_scheme(settings->endpoint).at ? "" : "https://",
                   settings->endpoint, text_ends_with(settings->endpoint, "/") ? "" : "/",
                   STR_ARGS(parts.host));
    } else if (consists_of(parts.host, HOST_CHARACTERS)) {
        buf_printf(&url, "https://%.*s.s3.%s.%s%s", STR_ARGS(parts.host), settings->region, domain,
                   parts.path.len ? "" : "/");
    } else { /* a name with a dot would not match the certificate */
        buf_printf(&url, "https://s3.%s.%s/%.*s", settings->region, domain, STR_ARGS(parts.host));
    }
    percent_encode(&url, parts.path, "/");
    return buf_detach(&url);
}

/* A query is signed as it stands, so it must be sorted and escaped already. */
static struct stream *send_request(const struct aws_settings *settings, const char *address,
                                   const char *query, int64_t offset, struct http_answer *answer,
                                   struct err *err)
{
    char *resource = s3_url(settings, address);
    char *url = xasprintf("%s%s", resource, query);
    struct http_request request = {
        .url = url,
        .ca_file = settings->ca_file,
        .region = settings->region,
        .key_id = settings->key_id,
        .secret_key = settings->secret_key,
        .session_token = settings->session_token,
    };
    struct stream *body = http_open(&request, offset, answer, err);

    free(url);
    free(resource);
    return body;
}

static struct stream *get_in_any_region(struct aws_settings *settings, const char *address,
                                        const char *query, int64_t offset,
                                        struct http_answer *answer, struct err *err)
{
    struct str bucket = address_split(address).host;

    if (str_is(bucket, moved_bucket.name))
        settings->region = moved_bucket.region;

    struct stream *body = send_request(settings, address, query, offset, answer, err);

    if (body || !consists_of(str_of(answer->bucket_region), HOST_CHARACTERS) ||
        text_equal(answer->bucket_region, settings->region))
        return body;
    snprintf(moved_bucket.name, sizeof moved_bucket.name, "%.*s", STR_ARGS(bucket));
    memcpy(moved_bucket.region, answer->bucket_region, sizeof moved_bucket.region);
    settings->region = moved_bucket.region;
    return send_request(settings, address, query, offset, answer, err);
}

static struct stream *get(const char *address, const char *query, int64_t offset,
                          struct http_answer *answer, struct err *err)
{
    struct arena texts = {0};
    struct aws_settings settings;
    struct stream *body = NULL;

    *answer = (struct http_answer){0};
    if (!consists_of(address_split(address).host, BUCKET_CHARACTERS)) {
        err_describe(err, "that is not the name of a bucket");
    } else if (aws_settings_load(&settings, &texts, err) == 0) {
        body = get_in_any_region(&settings, address, query, offset, answer, err);
        if (!settings.key_id && answer->status == HTTP_FORBIDDEN)
            err_add_context(err, "no access key is in the AWS_* variables or the credentials file");
    }
    arena_release(&texts);
    return body;
}

struct stream *s3_open(const char *address, int64_t offset, struct http_answer *answer,
                       struct err *err)
{
    return get(address, "", offset, answer, err);
}

static int list_page(struct url prefix, struct buf *token, file_list *files, struct err *err)
{
    char *bucket = xasprintf("s3://%.*s", STR_ARGS(prefix.host));
    struct buf query = {0};
    struct buf page = {0};
    struct http_answer answer;

    buf_add_char(&query, '?');
    if (token->len) {
        buf_add_text(&query, "continuation-token=");
        percent_encode(&query, buf_str(token), "");
        buf_add_char(&query, '&');
    }
    buf_add_text(&query, "encoding-type=url&list-type=2");
    if (prefix.path.len > 1) {
        buf_add_text(&query, "&prefix=");
        percent_encode(&query, (struct str){prefix.path.at + 1, prefix.path.len - 1}, "");
    }

    int rc = http_read_page(get(bucket, buf_text(&query), 0, &answer, err), &page, err);

    if (rc == 0)
        rc = s3_parse_listing(buf_str(&page), prefix.host, files, token, err);
    buf_release(&page);
    buf_release(&query);
    free(bucket);
    return rc;
}

int s3_list(const char *prefix, file_list *files, struct err *err)
{
    struct buf token = {0};
    int rc;

    do {
        char *previous = xstrdup(buf_text(&token));

        rc = list_page(address_split(prefix), &token, files, err);
        if (rc == 0 && token.len && text_equal(buf_text(&token), previous))
            rc = err_set(err, "the server sends the same page again and again");
        free(previous);
    } while (rc == 0 && token.len);
    buf_release(&token);
    return rc;
}
