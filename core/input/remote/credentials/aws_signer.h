/* AWS Signature Version 4. libcurl has its own, but 8.14 (Debian 13) signs a query's "%2B", which
 * continuation tokens hold, as a space, and will not sign a path as it is. */
#ifndef CORE_INPUT_REMOTE_CREDENTIALS_AWS_SIGNER_H
#define CORE_INPUT_REMOTE_CREDENTIALS_AWS_SIGNER_H

#include "core/input/remote/credentials/credential.h"

/* Adds the headers. The URL's path and query are signed as they stand, so they must be escaped, and
 * the query sorted. */
int aws_sign(struct transfer_request *request, const struct credential *keys, const char *region,
             const char *service, bool requester_pays, struct err *err);

#endif
