/* What proves who asks, kept for as long as it is good. No message holds any part of it. */
#ifndef CORE_INPUT_REMOTE_CREDENTIALS_CREDENTIAL_H
#define CORE_INPUT_REMOTE_CREDENTIALS_CREDENTIAL_H

#include <pthread.h>

#include "core/input/remote/http.h"
#include "core/input/remote/user_setup.h"

#define FORM_HEADER "Content-Type: application/x-www-form-urlencoded\n"
/* How long a metadata service may stay silent. Where there is none, each process waits this long.
 */
#define METADATA_TIMEOUT_SECONDS 2

/* Each text may be NULL. Without `secret` and `token`, requests are anonymous. */
struct credential {
    const char *id, *secret, *token;
    int64_t expires_ns; /* by the wall clock; 0 for never */
};

/* Set `find` and `lock`, and zero the rest. */
struct credential_cache {
    /* Fills a zeroed credential, with its texts in `texts`. To find none is no failure. */
    int (*find)(struct credential *credential, struct arena *texts, struct err *err);
    pthread_mutex_t lock;

    struct credential held;
    struct arena texts;
    int64_t find_again_ns;
    bool has_failed;
    struct err failure;
};

/* Its texts last as long as the process. Any thread may call it. */
int credential_get(struct credential_cache *cache, struct credential *credential, struct err *err);

/* Asks for an OAuth access token, which goes in `token`. `answer` may be NULL. */
int credential_fetch_token(const struct http_request *request, struct credential *credential,
                           struct arena *texts, struct http_answer *answer, struct err *err);
/* The same, by posting `form` to `url`. It releases the form. */
int credential_post_form(const char *url, struct buf *form, struct credential *credential,
                         struct arena *texts, struct err *err);
/* A lasting copy of json_text(). */
const char *json_text_copy(const json_t *object, const char *key, struct arena *texts);

#endif
