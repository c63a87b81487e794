#include "core/input/remote/user_setup.h"

#include <strings.h>

#include "core/input/decode.h"

#define SETTINGS_LIMIT_MIB 16

const char *variable(const char *name, struct arena *texts)
{
    struct str value = str_trim(str_of(text_or(getenv(name), "")));

    return value.len ? arena_text(texts, value) : NULL;
}

bool variable_is_true(const char *name)
{
    struct str value = str_trim(str_of(text_or(getenv(name), "")));

    return value.len == strlen("true") && strncasecmp(value.at, "true", value.len) == 0;
}

const char *settings_file_text(const char *path, struct arena *texts, struct err *err)
{
    bool foreign;
    struct stream *stored = stream_of_file(path, 0, err);
    struct feed *feed = stored ? decode_text(stored, &foreign, err) : NULL;
    struct buf all = {0};
    const char *text = NULL;

    if (feed && feed_starts_with(feed, BYTE_ORDER_MARK))
        feed->at += BYTE_ORDER_MARK.len;
    if (feed && stream_read_all(&feed->stream, &all, SETTINGS_LIMIT_MIB, "settings size", err) == 0)
        text = arena_text(texts, str_trim(buf_str(&all)));
    else
        err_add_context(err, "cannot read '%s'", path);
    if (feed)
        stream_free(&feed->stream);
    buf_release(&all);
    return text;
}
