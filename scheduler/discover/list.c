#include "scheduler/discover/list.h"

#include <glob.h>

#include "core/input/address.h"
#include "core/input/decode.h"
#include "core/input/limits.h"
#include "core/input/source.h"

#define SEPARATORS " \t,;"

/* A list may start with a brace too, as in "{a,b}/logs", but never with a JSON key. */
static bool starts_as_json(const struct feed *text)
{
    struct str head = str_trim((struct str){(const char *)text->at, feed_len(text)});

    if (head.len < 2 || head.at[0] != '{')
        return false;
    head = str_trim((struct str){head.at + 1, head.len - 1});
    return head.len && head.at[0] == '"';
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

static bool is_relative(const char *entry)
{
    return entry[0] != '/' && !address_scheme(entry).at;
}

/* The local path that `entry` means, which the caller frees; NULL if nothing is there. */
static char *locate(const char *entry, const char *list_address)
{
    if (matches_anything(entry))
        return xstrdup(entry);
    if (!is_relative(entry) || address_scheme(list_address).at)
        return NULL;

    int directory_len = (int)(path_base_name(list_address) - list_address);
    char *beside = xasprintf("%.*s%s", directory_len, list_address, entry);

    if (matches_anything(beside))
        return beside;
    free(beside);
    return NULL;
}

/* Double quotes, as Windows puts around a path, and a glob's braces keep a word whole. */
static void split_words(const char *line, name_list *words)
{
    for (const char *at = line; *(at += strspn(at, SEPARATORS));) {
        struct buf word = {0};
        bool is_quoted = false;

        for (int depth = 0; *at && (is_quoted || depth > 0 || !strchr(SEPARATORS, *at)); at++) {
            depth += (*at == '{') - (*at == '}');
            if (*at == '"')
                is_quoted = !is_quoted;
            else
                buf_add_char(&word, *at);
        }
        if (word.len)
            VEC_PUSH(*words, buf_detach(&word));
    }
}

/* Such as "s3://bucket/last night". */
static bool is_one_address(const name_list *words)
{
    for (size_t i = 1; i < words->len; i++)
        if (!is_relative(words->items[i]))
            return false;
    return words->len > 1 && address_scheme(words->items[0]).at;
}

static void add_entry(name_list *inputs, const char *entry, const char *list_address)
{
    char *path = locate(entry, list_address);

    VEC_PUSH(*inputs, path ? path : xstrdup(entry));
}

static void add_line(name_list *inputs, struct str text, const char *list_address)
{
    if (!text.len || text.at[0] == '#')
        return;

    char *line = xasprintf("%.*s", STR_ARGS(text));
    char *path = locate(line, list_address);
    name_list words = {0};

    split_words(line, &words);
    if (path || is_one_address(&words)) {
        VEC_PUSH(*inputs, path ? path : xstrdup(line));
    } else {
        VEC_EACH (word, words)
            add_entry(inputs, *word, list_address);
    }
    name_list_release(&words);
    free(line);
}

static int read_lines(struct feed *text, const char *address, name_list *inputs, struct err *err)
{
    struct buf all = {0};
    int rc = stream_read_all(&text->stream, &all, LIST_LIMIT_MIB, "list size", err);

    if (rc == 0 && stream_was_cut(&text->stream))
        rc = err_set(err, "it is cut short");
    for (const char *at = buf_text(&all); rc == 0 && at < all.data + all.len; at++) {
        size_t len = strcspn(at, "\r\n");

        add_line(inputs, str_trim((struct str){at, len}), address);
        at += len;
    }
    buf_release(&all);
    return rc < 0 ? -1 : 1;
}

int list_read(const char *address, name_list *inputs, struct err *err)
{
    bool foreign;
    struct stream *stored = source_open(address, 0, err);
    struct feed *text = stored ? decode_text(stored, &foreign, err) : NULL;

    if (!text)
        return -1;
    if (feed_starts_with(text, BYTE_ORDER_MARK))
        text->at += BYTE_ORDER_MARK.len;

    int rc = starts_as_json(text) ? 0 : read_lines(text, address, inputs, err);

    stream_free(&text->stream);
    return rc;
}
