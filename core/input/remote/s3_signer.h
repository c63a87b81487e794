/* AWS Signature Version 4 for S3's GET requests. libcurl has its own, but 8.14 (Debian 13) signs a
 * query's "%2B", which continuation tokens hold, as a space, and will not sign a path as it is. */
#ifndef CORE_INPUT_REMOTE_S3_SIGNER_H
#define CORE_INPUT_REMOTE_S3_SIGNER_H

#include <time.h>

#include "core/input/remote/http.h"

struct s3_signer;

/* Copies the request's region and keys. NULL if libcrypto cannot be loaded. */
struct s3_signer *s3_signer_new(const struct http_request *request, struct err *err);
/* The lines of headers to send, which the caller frees. The URL's path and query are signed as they
 * stand, so they must be escaped, and the query sorted. */
char *s3_signer_headers(const struct s3_signer *signer, const char *url, time_t now);
/* Takes NULL too. */
void s3_signer_free(struct s3_signer *signer);

#endif
