#include "core/input/source.h"

#include <errno.h>

#include "core/input/address.h"
#include "core/input/layout.h"

static struct stream *open_on_disk(const char *path, struct byte_range range,
                                   struct http_answer *answer, struct err *err)
{
    *answer = (struct http_answer){0};
    return stream_of_file(path, range.offset, err);
}

const struct source *source_of(const char *address)
{
    static const struct source disk = {.shape = SOURCE_SINGLE_FILES, .open = open_on_disk};
    static const struct source *const remote[] = {&azure_source, &dbfs_source, &gcs_source,
                                                  &hdfs_source,  &s3_source,   &web_source};

    if (!address_scheme(address).at)
        return &disk;
    for (size_t i = 0; i < ARRAY_LEN(remote); i++) {
        if (address_scheme_among(address, remote[i]->schemes))
            return remote[i];
    }
    return NULL;
}

int source_check_address(const char *address, struct err *err)
{
    const struct source *source = source_of(address);

    if (!source)
        return err_set(
            err,
            "%.*s: is not a known scheme; use a path, or file:, s3:, gs:, abfss:, wasbs:, "
            "hdfs:, webhdfs:, dbfs: or https:",
            STR_ARGS(address_scheme(address)));
    if (source->shape == SOURCE_KEYS && address_split(address).user.at)
        return err_set(err, "keys do not belong in an address; set the store's variables, such as "
                            "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    return 0;
}

struct stream *source_open_range(const char *address, struct byte_range range,
                                 struct http_answer *answer, struct err *err)
{
    *answer = (struct http_answer){0};
    if (source_check_address(address, err) < 0)
        return NULL;

    const struct source *source = source_of(address);
    struct stream *stream = source->open(address, range, answer, err);

    if (!stream && err->system_error == ENOENT && text_ends_with(address, IN_PROGRESS_SUFFIX)) {
        int len = (int)(strlen(address) - strlen(IN_PROGRESS_SUFFIX));
        char *finished = xasprintf("%.*s", len, address);

        stream = source->open(finished, range, answer, err);
        free(finished);
    }
    return stream;
}

struct stream *source_open(const char *address, int64_t offset, struct err *err)
{
    struct http_answer answer;

    return source_open_range(address, (struct byte_range){.offset = offset}, &answer, err);
}

int source_list(const char *address, entry_list *entries, struct err *err)
{
    const struct source *source = source_of(address);
    struct buf token = {0};
    int rc;

    if (!source || !source->list_page)
        return err_set(err, "its kind of address cannot be listed");
    do {
        char *previous = xstrdup(buf_text(&token));

        rc = source->list_page(address, &token, entries, err);
        if (rc == 0 && token.len && text_equal(buf_text(&token), previous))
            rc = err_set(err, "the server sends the same page again and again");
        free(previous);
    } while (rc == 0 && token.len);
    buf_release(&token);
    return rc;
}

void entry_list_release(entry_list *entries)
{
    VEC_EACH (entry, *entries) {
        free(entry->name);
        free(entry->etag);
    }
    VEC_RELEASE(*entries);
}
