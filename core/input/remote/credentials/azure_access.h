/* Where an Azure storage account is, and how its requests are authorized. */
#ifndef CORE_INPUT_REMOTE_CREDENTIALS_AZURE_ACCESS_H
#define CORE_INPUT_REMOTE_CREDENTIALS_AZURE_ACCESS_H

#include "core/base/arena.h"
#include "core/input/remote/transfer.h"

#define AZURE_ADDRESS_FORM "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH"

struct azure_access {
    const char *account, *endpoint;
    const char *key, *sas; /* may be NULL; with neither, a token is looked for */
};

/* `host` is an address's ACCOUNT.dfs.SUFFIX or ACCOUNT.blob.SUFFIX. The texts go into `texts`. */
int azure_access_find(struct azure_access *access, const char *host, struct arena *texts,
                      struct err *err);
/* Adds to the headers or the URL. The query and the x-ms- headers must be in sorted order. */
int azure_authorize(struct transfer_request *request, const struct azure_access *access,
                    struct err *err);

#endif
