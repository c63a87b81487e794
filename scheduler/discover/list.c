#include "scheduler/discover/list.h"

#include <glob.h>

#include "core/input/address.h"
#include "core/input/decode.h"
#include "core/input/limits.h"

/* A list may start with a brace too, as in "{a,b}/logs", but never with a JSON key. */
static bool starts_as_json(const struct feed *text)
{
    struct str head = str_trim((struct str){(const char *)text->at, feed_len(text)});

    if (head.len < 2 || head.at[0] != '{')
        return false;
    head = str_trim((struct str){head.at + 1, head.len - 1});
    return head.len && head.at[0] == '"';
}

static void add_entry(name_list *entries, struct str line)
{
    line = str_trim(line);
    if (!line.len || line.at[0] == '#')
        return;
    if (line.len > 2 && line.at[0] == '"' && line.at[line.len - 1] == '"')
        line = (struct str){line.at + 1, line.len - 2}; /* as Windows copies a path */
    VEC_PUSH(*entries, xasprintf("%.*s", (int)line.len, line.at));
}

static int read_entries(struct feed *text, name_list *entries, struct err *err)
{
    struct buf all = {0};
    int rc = stream_read_all(&text->stream, &all, LIST_LIMIT_MIB, "list size", err);

    if (rc == 0 && stream_was_cut(&text->stream))
        rc = err_set(err, "it is cut short");
    for (const char *at = buf_text(&all); rc == 0 && at < all.data + all.len; at++) {
        size_t len = strcspn(at, "\r\n");

        add_entry(entries, (struct str){at, len});
        at += len;
    }
    buf_release(&all);
    return rc < 0 ? -1 : 1;
}

int list_read(struct stream *stored, name_list *entries, struct err *err)
{
    bool foreign;
    struct feed *text = decode_text(stored, &foreign, err);

    if (!text)
        return -1;
    if (feed_starts_with(text, BYTE_ORDER_MARK))
        text->at += BYTE_ORDER_MARK.len;

    int rc = starts_as_json(text) ? 0 : read_entries(text, entries, err);

    stream_free(&text->stream);
    return rc;
}

static bool matches_anything(const char *pattern)
{
    if (path_exists(pattern))
        return true;

    glob_t matches;
    bool found = glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &matches) == 0;

    globfree(&matches);
    return found;
}

char *list_resolve(const char *entry, const char *list_path)
{
    if (entry[0] == '/' || address_scheme(entry).at || matches_anything(entry))
        return xstrdup(entry);

    int directory_len = (int)(path_base_name(list_path) - list_path);
    char *beside = xasprintf("%.*s%s", directory_len, list_path, entry);

    if (matches_anything(beside))
        return beside;
    free(beside);
    return xstrdup(entry);
}
