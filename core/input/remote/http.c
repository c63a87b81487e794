#include "core/input/remote/http.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "core/input/limits.h"
#include "core/input/remote/transfer.h"

#define DEFAULT_RETRIES 5
#define DEFAULT_TIMEOUT_SECONDS 120
#define FIRST_PAUSE_MS 250
#define LONGEST_PAUSE_SECONDS 30
#define ERROR_PAGE_MAX 4096
#define ERROR_CODE_MAX 64
/* A resumed read starts this far back and compares, since not every server has ETags. */
#define OVERLAP 256

struct http_stream {
    struct stream stream;
    struct transfer *transfer;
    char *url;
    char *offset_parameter;
    bool made_anew;
    int retries, timeout_seconds;

    bool answered;            /* in this try, with a good status */
    struct http_answer first; /* the first good answer, which later ones must match */
    int64_t asked;            /* the offset that this try asked for */
    int64_t arriving;         /* the offset of `pending` */
    int64_t wanted;           /* the offset of the next byte to deliver */
    struct str pending;
    char recent[OVERLAP]; /* ends with the bytes before `wanted` */
    size_t recent_len;
};

static int setting(const char *variable, int least, int fallback)
{
    int64_t value;

    return str_to_int(str_of(getenv(variable)), &value) && value >= least && value <= INT32_MAX
               ? (int)value
               : fallback;
}

static void start_try(struct http_stream *http)
{
    http->answered = false;
    http->pending.len = 0;
    http->asked = http->wanted - (int64_t)http->recent_len;
    if (http->offset_parameter && http->asked) {
        char *url = xasprintf("%s&%s=%" PRId64, http->url, http->offset_parameter, http->asked);

        transfer_start(http->transfer, url, 0);
        free(url);
    } else {
        transfer_start(http->transfer, http->url, http->asked);
    }
}

/* The one word in which S3 and WebHDFS name an error. */
static struct str error_code(const char *page)
{
    const char *xml = strstr(page, "<Code>");
    const char *json = strstr(page, "\"exception\"");
    struct str code = STR("");

    if (xml) {
        code.at = xml + strlen("<Code>");
    } else if (json) {
        json += strlen("\"exception\"");
        code.at = json + strspn(json, " :\"");
    }
    while (code.len < ERROR_CODE_MAX && isalnum((unsigned char)code.at[code.len]))
        code.len++;
    return code;
}

static const char *status_meaning(int status)
{
    switch (status) {
    case HTTP_UNAUTHORIZED:
        return ", authentication needed";
    case HTTP_FORBIDDEN:
        return ", access refused";
    case HTTP_NOT_FOUND:
        return ", not found";
    default:
        return "";
    }
}

static enum transfer_result refusal(struct http_stream *http, int status, struct err *err)
{
    enum { REQUEST_TIMEOUT = 408, TOO_MANY_REQUESTS = 429, SERVER_ERROR = 500 };
    enum { NO_SUCH_METHOD = 501 };
    struct buf page = {0};

    do
        buf_add_str(&page, http->pending);
    while (page.len < ERROR_PAGE_MAX && transfer_next(http->transfer, http->timeout_seconds,
                                                      &http->pending, err) == TRANSFER_DATA);

    struct str code = error_code(buf_text(&page));
    bool may_pass = (status >= SERVER_ERROR && status != NO_SUCH_METHOD) ||
                    status == REQUEST_TIMEOUT || status == TOO_MANY_REQUESTS ||
                    str_is(code, "RequestTimeout") || str_is(code, "RetriableException");

    if (code.len)
        err_describe(err, "the server answered HTTP %d, %.*s", status, (int)code.len, code.at);
    else
        err_describe(err, "the server answered HTTP %d%s", status, status_meaning(status));
    if (status == HTTP_NOT_FOUND)
        err->system_error = ENOENT;
    buf_release(&page);
    return may_pass ? TRANSFER_BROKEN : TRANSFER_FAILED;
}

static enum transfer_result changed(struct err *err)
{
    err_describe(err, "it changed on the server while it was being read");
    return TRANSFER_FAILED;
}

static enum transfer_result check_answer(struct http_stream *http, struct err *err)
{
    enum { RANGE_NOT_SATISFIABLE = 416 };
    const struct http_answer *answer = transfer_answer(http->transfer);
    const struct http_answer *first = &http->first;

    if (answer->status == RANGE_NOT_SATISFIABLE)
        return changed(err);
    if (answer->status != HTTP_OK && answer->status != HTTP_PARTIAL_CONTENT)
        return refusal(http, answer->status, err);
    if (!first->status)
        http->first = *answer;
    http->answered = true;
    /* A server may ignore a range; the bytes before it are then dropped here. */
    http->arriving = http->offset_parameter ? http->asked : answer->first_byte;
    if (http->arriving > http->asked) {
        err_describe(err, "the server sent the wrong range of bytes");
        return TRANSFER_FAILED;
    }
    if (http->offset_parameter || http->made_anew)
        return TRANSFER_DATA;
    if (answer->size && first->size && answer->size != first->size)
        return changed(err);
    return strcmp(answer->etag, first->etag) == 0 && answer->mtime_ns == first->mtime_ns
               ? TRANSFER_DATA
               : changed(err);
}

static void drop(struct http_stream *http, size_t len)
{
    http->pending = (struct str){http->pending.at + len, http->pending.len - len};
    http->arriving += (int64_t)len;
}

/* Drops what was delivered before. False if its end differs this time. */
static bool catch_up(struct http_stream *http)
{
    if (http->arriving < http->asked)
        drop(http, MIN(http->pending.len, (size_t)(http->asked - http->arriving)));

    size_t behind = (size_t)(http->wanted - http->arriving);
    size_t len = MIN(http->pending.len, behind);

    if (len && memcmp(http->pending.at, http->recent + OVERLAP - behind, len) != 0)
        return false;
    drop(http, len);
    return true;
}

/* TRANSFER_DATA leaves new bytes in `pending`. */
static enum transfer_result receive(struct http_stream *http, struct err *err)
{
    while (!http->pending.len) {
        enum transfer_result result =
            transfer_next(http->transfer, http->timeout_seconds, &http->pending, err);

        if (result != TRANSFER_DATA && result != TRANSFER_DONE)
            return result;

        enum transfer_result verdict = http->answered ? TRANSFER_DATA : check_answer(http, err);

        if (verdict != TRANSFER_DATA)
            return verdict;
        if (result == TRANSFER_DONE && http->arriving < http->wanted)
            return changed(err);
        if (result == TRANSFER_DONE && !http->offset_parameter &&
            http->arriving < http->first.size) {
            err_describe(err, "the server sent only a part");
            return TRANSFER_BROKEN;
        }
        if (result == TRANSFER_DONE)
            return result;
        if (!catch_up(http))
            return changed(err);
    }
    return TRANSFER_DATA;
}

/* The process id spreads the pauses, so that workers do not all come back at once. */
static void pause_before_retry(const struct http_stream *http, int failures)
{
    int64_t pause_ms = (int64_t)FIRST_PAUSE_MS << MIN(failures - 1, 10);
    int64_t asked_seconds = transfer_answer(http->transfer)->retry_after_seconds;

    pause_ms = pause_ms * (75 + getpid() * 7 % 50) / 100;
    pause_ms = MAX(pause_ms, MIN(asked_seconds, LONGEST_PAUSE_SECONDS) * 1000);
    poll(NULL, 0, (int)MIN(pause_ms, (int64_t)LONGEST_PAUSE_SECONDS * 1000));
}

/* 1 with bytes in `pending`, or 0 at the end, or -1. Only failures in a row count. */
static int fill(struct http_stream *http, struct err *err)
{
    for (int failures = 1;; failures++) {
        enum transfer_result result = receive(http, err);

        if (result == TRANSFER_DATA || result == TRANSFER_DONE)
            return result == TRANSFER_DATA;
        if (result == TRANSFER_FAILED || !http->retries)
            return -1;
        if (failures > http->retries)
            return err_wrap(err, "gave up after %d tries", failures);
        pause_before_retry(http, failures);
        start_try(http);
    }
}

static void remember(struct http_stream *http, const char *bytes, size_t len)
{
    size_t kept = MIN(len, OVERLAP);

    memmove(http->recent, http->recent + kept, OVERLAP - kept);
    memcpy(http->recent + OVERLAP - kept, bytes + len - kept, kept);
    http->recent_len = MIN(http->recent_len + kept, OVERLAP);
}

static ssize_t read_http(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct http_stream *http = (struct http_stream *)stream;
    int rc = fill(http, err);

    if (rc <= 0)
        return rc;

    size_t len = MIN(room, http->pending.len);

    memcpy(to, http->pending.at, len);
    if (!http->made_anew)
        remember(http, to, len);
    drop(http, len);
    http->wanted += (int64_t)len;
    return (ssize_t)len;
}

static void release_http(struct stream *stream)
{
    struct http_stream *http = (struct http_stream *)stream;

    transfer_free(http->transfer);
    free(http->url);
    free(http->offset_parameter);
}

struct stream *http_open(const struct http_request *request, int64_t offset,
                         struct http_answer *answer, struct err *err)
{
    struct transfer *transfer = transfer_new(request, err);

    *answer = (struct http_answer){0};
    if (!transfer)
        return NULL;

    struct http_stream *http = xmalloc(sizeof *http);

    *http = (struct http_stream){
        .stream = {.read = read_http, .release = release_http},
        .transfer = transfer,
        .url = xstrdup(request->url),
        .offset_parameter = request->offset_parameter ? xstrdup(request->offset_parameter) : NULL,
        .made_anew = request->made_anew,
        .retries = setting("SPARKPROF_HTTP_RETRIES", 0, DEFAULT_RETRIES),
        .timeout_seconds = setting("SPARKPROF_HTTP_TIMEOUT", 1, DEFAULT_TIMEOUT_SECONDS),
        .wanted = offset,
    };
    start_try(http);

    int rc = fill(http, err);

    *answer = *transfer_answer(transfer);
    if (rc >= 0)
        return &http->stream;
    stream_free(&http->stream);
    return NULL;
}

int http_read_page(struct stream *body, struct buf *page, struct err *err)
{
    int rc = body ? stream_read_all(body, page, LISTING_PAGE_LIMIT_MIB, "listing size", err) : -1;

    stream_free(body);
    return rc;
}

json_t *http_get_json(const char *url, struct http_answer *answer, struct err *err)
{
    struct stream *body = http_open(&(struct http_request){.url = url}, 0, answer, err);
    struct buf page = {0};
    json_t *value = NULL;

    if (http_read_page(body, &page, err) == 0) {
        value = json_loadb(buf_text(&page), page.len, 0, NULL);
        if (!value)
            err_describe(err, "the server's answer is not JSON");
    }
    buf_release(&page);
    return value;
}
