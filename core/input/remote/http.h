/* HTTP GET as a stream. A request that fails in a way that may pass is tried again, with growing
 * pauses, and a broken read goes on where it stopped. No message holds a credential, the URL, or
 * any of a server's free text, which may echo them. */
#ifndef CORE_INPUT_REMOTE_HTTP_H
#define CORE_INPUT_REMOTE_HTTP_H

#include <jansson.h>

#include "core/input/stream.h"

enum {
    HTTP_OK = 200,
    HTTP_PARTIAL_CONTENT = 206,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
};

/* Its texts are needed only during the call that is given it. All but `url` are optional. */
struct http_request {
    const char *url;              /* may hold a user and password */
    const char *offset_parameter; /* added to the query, in place of a Range header */
    bool made_anew;               /* each answer has the same contents, but other time stamps */
    const char *ca_file;

    /* For S3, whose redirects are not followed. Without `key_id` the request is anonymous. */
    const char *region, *key_id, *secret_key, *session_token;
};

/* From the headers. Zeroed means that no answer came. */
struct http_answer {
    int status;
    int64_t first_byte; /* the body's offset within the resource */
    int64_t size;       /* of the whole resource; 0 if unknown */
    int64_t mtime_ns;   /* 0 if unknown */
    int64_t retry_after_seconds;
    char etag[128];
    char bucket_region[64];
};

/* A time that a server gave as a count of `unit_ns`; 0, for unknown, if it is out of range. */
static inline int64_t time_in_ns(int64_t count, int64_t unit_ns)
{
    return count > 0 && count <= INT64_MAX / unit_ns ? count * unit_ns : 0;
}

/* Waits for the first bytes from `offset` on. NULL on failure. Either way it fills `answer`. */
struct stream *http_open(const struct http_request *request, int64_t offset,
                         struct http_answer *answer, struct err *err);

/* Takes over `body`, which may be NULL after a failure, and appends all of it. */
int http_read_page(struct stream *body, struct buf *page, struct err *err);
/* A new reference, or NULL. */
json_t *http_get_json(const char *url, struct http_answer *answer, struct err *err);

#endif
