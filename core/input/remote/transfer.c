#include "core/input/remote/transfer.h"

/* The options that replace the deprecated ones are missing from the libcurl of older systems. */
#define CURL_DISABLE_DEPRECATION
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <strings.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/base/number.h"
#include "core/input/address.h"
#include "core/input/dynamic.h"
#include "core/input/remote/s3_signer.h"

#define CONNECT_TIMEOUT_SECONDS 20L
#define REDIRECT_LIMIT 10L
#define POLL_MS 250

#define CURL_FUNCTIONS(X) \
    X(curl_easy_init) \
    X(curl_easy_setopt) \
    X(curl_easy_strerror) \
    X(curl_easy_cleanup) \
    X(curl_getdate) \
    X(curl_slist_append) \
    X(curl_slist_free_all) \
    X(curl_multi_init) \
    X(curl_multi_add_handle) \
    X(curl_multi_perform) \
    X(curl_multi_poll) \
    X(curl_multi_info_read) \
    X(curl_multi_remove_handle) \
    X(curl_multi_cleanup)
#define MEMBER(function) DYNAMIC_MEMBER(function);
#define SYMBOL(function) DYNAMIC_SYMBOL(curl, function),

static struct {
    CURL_FUNCTIONS(MEMBER)
} curl;

#define SET(transfer, option, value) curl.curl_easy_setopt((transfer)->easy, option, value)

struct transfer {
    CURLM *multi;
    CURL *easy;
    struct s3_signer *signer; /* NULL if the request is not signed */
    struct curl_slist *headers;
    bool started, running;
    CURLcode result;
    struct http_answer answer;
    struct buf body;
    char detail[CURL_ERROR_SIZE];
};

/* The last transfer's, with its open connections. */
static _Atomic(CURLM *) spare_multi;

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    buf_add(&((struct transfer *)context)->body, bytes, size * count);
    return size * count;
}

/* The number that follows the first `mark` in `text`, or 0. */
static int64_t number_after(const char *text, char mark)
{
    const char *at = strchr(text, mark);
    int64_t number = at ? strtoll(at + 1, NULL, 10) : 0;

    return MAX(number, 0);
}

static const char *header_value(const char *line, const char *name)
{
    size_t len = strlen(name);

    return strncasecmp(line, name, len) == 0 && line[len] == ':'
               ? line + len + 1 + strspn(line + len + 1, " \t")
               : NULL;
}

static void take_header(struct http_answer *answer, const char *line)
{
    const char *value;

    if (text_starts_with(line, "HTTP/")) { /* also the start of the answer after a redirect */
        *answer = (struct http_answer){.status = (int)(number_after(line, ' ') % 1000)};
    } else if (header_value(line, "Content-Length") && answer->status == HTTP_OK) {
        answer->size = number_after(line, ':');
    } else if ((value = header_value(line, "Content-Range"))) {
        answer->first_byte = number_after(value, ' ');
        answer->size = number_after(value, '/');
    } else if ((value = header_value(line, "Last-Modified"))) {
        time_t seconds = curl.curl_getdate(value, NULL);

        answer->mtime_ns = time_in_ns(seconds, 1000 * NS_PER_MS);
    } else if (header_value(line, "Retry-After")) {
        answer->retry_after_seconds = number_after(line, ':');
    } else if ((value = header_value(line, "ETag"))) {
        snprintf(answer->etag, sizeof answer->etag, "%s", value);
    } else if ((value = header_value(line, "x-amz-bucket-region"))) {
        snprintf(answer->bucket_region, sizeof answer->bucket_region, "%s", value);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's */
static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    char *line = xasprintf("%.*s", STR_ARGS(str_trim((struct str){bytes, size * count})));

    take_header(&((struct transfer *)context)->answer, line);
    free(line);
    return size * count;
}

/* For each try anew, since a signature lasts only minutes. */
static void set_signature(struct transfer *transfer, const char *url)
{
    char *headers = s3_signer_headers(transfer->signer, url, time(NULL));
    char *rest = NULL;

    curl.curl_slist_free_all(transfer->headers);
    transfer->headers = NULL;
    for (char *line = strtok_r(headers, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        transfer->headers = curl.curl_slist_append(transfer->headers, line);
        if (!transfer->headers)
            alloc_fail();
    }
    SET(transfer, CURLOPT_HTTPHEADER, transfer->headers);
    free(headers);
}

static void set_access(struct transfer *transfer, const struct http_request *request)
{
    const char *ca_file =
        text_or(request->ca_file, text_or(getenv("CURL_CA_BUNDLE"), getenv("SSL_CERT_FILE")));
    long either = CURLPROTO_HTTP | CURLPROTO_HTTPS;

    SET(transfer, CURLOPT_PROTOCOLS, either);
    SET(transfer, CURLOPT_REDIR_PROTOCOLS,
        address_has_scheme(request->url, "https") ? (long)CURLPROTO_HTTPS : either);
    SET(transfer, CURLOPT_FOLLOWLOCATION, (long)!request->region);
    SET(transfer, CURLOPT_MAXREDIRS, REDIRECT_LIMIT);
    if (ca_file && *ca_file)
        SET(transfer, CURLOPT_CAINFO, ca_file);
    if (!request->region && !address_split(request->url).user.at) {
        /* SPNEGO from the user's ticket cache, and only once a server has asked for it. */
        SET(transfer, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE | CURLAUTH_ONLY);
        SET(transfer, CURLOPT_USERPWD, ":");
    }
}

struct transfer *transfer_new(const struct http_request *request, struct err *err)
{
    static const struct dynamic_symbol symbols[] = {CURL_FUNCTIONS(SYMBOL)};

    if (!curl.curl_multi_cleanup &&
        dynamic_load("libcurl.so.4", symbols, ARRAY_LEN(symbols), err) < 0)
        return NULL;

    struct transfer *transfer = xcalloc(1, sizeof *transfer);

    if (request->key_id && !(transfer->signer = s3_signer_new(request, err))) {
        free(transfer);
        return NULL;
    }
    transfer->easy = curl.curl_easy_init();
    transfer->multi = atomic_exchange(&spare_multi, NULL);
    if (!transfer->multi)
        transfer->multi = curl.curl_multi_init();
    if (!transfer->easy || !transfer->multi)
        alloc_fail();
    SET(transfer, CURLOPT_WRITEFUNCTION, on_body);
    SET(transfer, CURLOPT_WRITEDATA, transfer);
    SET(transfer, CURLOPT_HEADERFUNCTION, on_header);
    SET(transfer, CURLOPT_HEADERDATA, transfer);
    SET(transfer, CURLOPT_ERRORBUFFER, transfer->detail);
    SET(transfer, CURLOPT_USERAGENT, "sparkprof");
    SET(transfer, CURLOPT_NOSIGNAL, 1L);
    SET(transfer, CURLOPT_PATH_AS_IS, 1L);
    SET(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
    SET(transfer, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_SECONDS);
    /* With it, TCP alone holds the server back, and little is buffered here. */
    SET(transfer, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    set_access(transfer, request);
    return transfer;
}

static void stop(struct transfer *transfer)
{
    if (transfer->started)
        curl.curl_multi_remove_handle(transfer->multi, transfer->easy);
    transfer->started = transfer->running = false;
}

void transfer_start(struct transfer *transfer, const char *url, int64_t range_start)
{
    char range[NUMBER_TEXT_MAX];

    stop(transfer);
    snprintf(range, sizeof range, "%" PRId64 "-", range_start);
    SET(transfer, CURLOPT_URL, url);
    if (transfer->signer)
        set_signature(transfer, url);
    SET(transfer, CURLOPT_RANGE, range_start ? range : NULL);
    transfer->answer = (struct http_answer){0};
    transfer->detail[0] = '\0';
    if (curl.curl_multi_add_handle(transfer->multi, transfer->easy) != CURLM_OK)
        alloc_fail();
    transfer->started = transfer->running = true;
}

static bool may_pass(CURLcode result)
{
    switch (result) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        return true;
    default:
        return false;
    }
}

static enum transfer_result outcome(const struct transfer *transfer, struct err *err)
{
    if (transfer->result == CURLE_OK)
        return TRANSFER_DONE;
    if (transfer->result == CURLE_OUT_OF_MEMORY)
        alloc_fail();
    err_describe(err, "%s%s",
                 transfer->detail[0] ? transfer->detail : curl.curl_easy_strerror(transfer->result),
                 transfer->result == CURLE_PEER_FAILED_VERIFICATION
                     ? " (CURL_CA_BUNDLE can name a file of certificates to trust)"
                     : "");
    return may_pass(transfer->result) ? TRANSFER_BROKEN : TRANSFER_FAILED;
}

static void advance(struct transfer *transfer)
{
    int count;

    if (curl.curl_multi_perform(transfer->multi, &count) != CURLM_OK)
        alloc_fail();

    const CURLMsg *message = curl.curl_multi_info_read(transfer->multi, &count);

    if (message && message->msg == CURLMSG_DONE) {
        transfer->result = message->data.result;
        transfer->running = false;
    }
}

enum transfer_result transfer_next(struct transfer *transfer, int timeout_seconds,
                                   struct str *bytes, struct err *err)
{
    int64_t deadline_ms = clock_now_ms() + (int64_t)timeout_seconds * 1000;

    buf_reset(&transfer->body);
    while (transfer->running) {
        advance(transfer);
        if (transfer->body.len) {
            *bytes = buf_str(&transfer->body);
            return TRANSFER_DATA;
        }
        if (transfer->running && clock_now_ms() >= deadline_ms) {
            err_describe(err, "the server sent nothing for %d s", timeout_seconds);
            return TRANSFER_BROKEN;
        }
        if (transfer->running)
            curl.curl_multi_poll(transfer->multi, NULL, 0, POLL_MS, NULL);
    }
    return outcome(transfer, err);
}

const struct http_answer *transfer_answer(const struct transfer *transfer)
{
    return &transfer->answer;
}

void transfer_free(struct transfer *transfer)
{
    stop(transfer);
    curl.curl_easy_cleanup(transfer->easy);
    curl.curl_slist_free_all(transfer->headers);
    curl.curl_multi_cleanup(atomic_exchange(&spare_multi, transfer->multi));
    s3_signer_free(transfer->signer);
    buf_release(&transfer->body);
    free(transfer);
}
