#include "core/input/remote/bucket.h"

#include "core/input/address.h"
#include "core/input/remote/xml.h"

struct page {
    const struct xml_listing *form;
    entry_list *entries;
    struct source_entry object; /* the one being read */
    struct buf *next_token;
    bool says_more, says_last, names_are_escaped;
};

bool consists_of(struct str text, const char *characters)
{
    return text.len && strspn(text.at, characters) >= text.len;
}

int bucket_check_name(struct str name, struct err *err)
{
    return consists_of(name, HOST_CHARACTERS "$._ABCDEFGHIJKLMNOPQRSTUVWXYZ")
               ? 0
               : err_set(err, "that is not the name of a bucket");
}

const char *bucket_key(const char *address)
{
    struct str path = address_split(address).path;

    return path.at + (path.len > 0);
}

void endpoint_add(struct buf *url, const char *endpoint)
{
    if (!address_scheme(endpoint).at)
        buf_add_text(url, "https://");
    buf_add(url, endpoint, strlen(endpoint) - text_ends_with(endpoint, "/"));
}

static void end_object(struct page *page, bool is_wanted)
{
    if (is_wanted) {
        VEC_PUSH(*page->entries, page->object);
    } else {
        free(page->object.name);
        free(page->object.etag);
    }
    page->object = (struct source_entry){0};
}

static void take_element(void *context, const struct xml_element *element)
{
    struct page *page = context;
    const struct xml_listing *form = page->form;
    struct source_entry *object = &page->object;
    const char *path = element->path, *text = element->text;
    int64_t size;

    if (text_equal(path, form->name) && !object->name) {
        object->name = xstrdup(text);
    } else if (text_equal(path, form->etag) && !object->etag && *text) {
        object->etag = xstrdup(text);
    } else if (text_equal(path, form->mtime)) {
        object->mtime_ns = time_parse_ns(text);
    } else if (text_equal(path, form->size) && str_to_int(str_of(text), &size)) {
        object->size = MAX(size, 0);
    } else if (text_equal(path, form->is_directory)) {
        object->is_directory = text_equal(text, "true");
    } else if (text_equal(path, form->object)) {
        end_object(page, object->name && !object->is_directory);
    } else if (text_equal(path, form->next_token)) {
        buf_add_text(page->next_token, text);
    } else if (text_equal(path, form->encoding)) {
        page->names_are_escaped = text_equal(text, "url");
    } else if (text_equal(path, form->is_truncated)) {
        page->says_more = text_equal(text, "true");
        page->says_last = !page->says_more;
    }
}

/* In a web form, '+' is a space. */
static void unescape_name(struct source_entry *entry)
{
    for (char *plus = entry->name; (plus = strchr(plus, '+'));)
        *plus = ' ';

    char *plain = percent_decode(str_of(entry->name));

    free(entry->name);
    entry->name = plain;
}

int xml_listing_fetch(const struct xml_listing *form, const struct http_request *request,
                      struct buf *token, entry_list *entries, struct err *err)
{
    struct page page = {.form = form, .entries = entries, .next_token = token};
    struct buf xml = {0};
    size_t first = entries->len;
    int rc = http_fetch(request, &xml, NULL, err);

    buf_reset(token);
    if (rc == 0 && xml_read(buf_str(&xml), form->root, take_element, &page, err) < 0)
        rc = err_wrap(err, "the server's answer is not a listing");
    if (rc == 0 && page.says_more && !token->len)
        rc = err_set(err, "the listing stops early, without a token for the next page");
    if (page.says_last)
        buf_reset(token);
    for (size_t i = first; page.names_are_escaped && i < entries->len; i++)
        unescape_name(&entries->items[i]);
    end_object(&page, false);
    buf_release(&xml);
    return rc;
}
