#include "core/input/source.h"

#include <errno.h>

#include "core/input/address.h"
#include "core/input/layout.h"
#include "core/input/remote/history_server.h"
#include "core/input/remote/s3.h"
#include "core/input/remote/webhdfs.h"

static struct stream *open_exact(const char *address, int64_t offset, bool *missing,
                                 struct err *err)
{
    struct http_answer answer = {0};
    struct stream *stream;

    if (!address_scheme(address).at) {
        stream = stream_of_file(address, offset, err);
        *missing = !stream && errno == ENOENT;
        return stream;
    }
    if (address_is_s3(address)) {
        stream = s3_open(address, offset, &answer, err);
    } else if (address_is_webhdfs(address)) {
        stream = webhdfs_open(address, offset, &answer, err);
    } else {
        struct http_request request = {.url = address, .made_anew = history_is_download(address)};

        stream = http_open(&request, offset, &answer, err);
    }
    *missing = answer.status == HTTP_NOT_FOUND;
    return stream;
}

struct stream *source_open(const char *address, int64_t offset, struct err *err)
{
    bool missing;
    struct stream *stream = open_exact(address, offset, &missing, err);

    if (missing && text_ends_with(address, IN_PROGRESS_SUFFIX)) {
        int len = (int)(strlen(address) - strlen(IN_PROGRESS_SUFFIX));
        char *finished = xasprintf("%.*s", len, address);

        stream = open_exact(finished, offset, &missing, err);
        free(finished);
    }
    return stream;
}
