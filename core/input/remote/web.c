/* Files at http: and https: addresses, a History Server's downloads among them. */
#include "core/input/remote/history_server.h"
#include "core/input/source.h"

static struct stream *open_url(const char *url, struct byte_range range, struct http_answer *answer,
                               struct err *err)
{
    struct http_request request = {
        .address = url, .range = range, .made_anew = history_is_download(url)};

    return http_open(&request, answer, err);
}

const struct source web_source = {
    .schemes = {"http", "https"}, .shape = SOURCE_SINGLE_FILES, .open = open_url};
