/* One try at an HTTP request, pulled from libcurl. Connections stay open for later transfers. */
#ifndef CORE_INPUT_REMOTE_TRANSFER_H
#define CORE_INPUT_REMOTE_TRANSFER_H

#include "core/input/remote/http.h"

enum transfer_result {
    TRANSFER_DATA,
    TRANSFER_DONE,
    TRANSFER_BROKEN, /* another try may succeed */
    TRANSFER_FAILED,
};

struct transfer;

/* NULL if a library cannot be loaded. */
struct transfer *transfer_new(const struct http_request *request, struct err *err);
/* Drops the try in progress, if any, and begins another. A `range_start` of 0 asks for no range. */
void transfer_start(struct transfer *transfer, const char *url, int64_t range_start);
/* Waits for more of the body, which lasts until the next call. The status is not looked at. */
enum transfer_result transfer_next(struct transfer *transfer, int timeout_seconds,
                                   struct str *bytes, struct err *err);
const struct http_answer *transfer_answer(const struct transfer *transfer);
void transfer_free(struct transfer *transfer);

#endif
