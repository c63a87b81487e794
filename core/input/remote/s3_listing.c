/* The XML of a ListObjectsV2 page. */
#include <expat.h>
#include <time.h>

#include "core/base/number.h"
#include "core/input/address.h"
#include "core/input/dynamic.h"
#include "core/input/remote/s3.h"

enum { DEPTH_ROOT = 1, DEPTH_PAGE_FIELD, DEPTH_OBJECT_FIELD };

static struct {
    DYNAMIC_MEMBER(XML_ParserCreate);
    DYNAMIC_MEMBER(XML_SetUserData);
    DYNAMIC_MEMBER(XML_SetElementHandler);
    DYNAMIC_MEMBER(XML_SetCharacterDataHandler);
    DYNAMIC_MEMBER(XML_Parse);
    DYNAMIC_MEMBER(XML_ParserFree);
} expat;

struct page {
    int depth;
    struct buf text; /* of the innermost element */
    bool is_listing, is_truncated, keys_are_escaped;
    struct buf *next_token;
    struct log_part object; /* `address` is just the key, as it was sent */
    VEC(struct log_part) objects;
};

static void on_start(void *context, const char *name, const char **attributes)
{
    struct page *page = context;

    (void)attributes;
    if (++page->depth == DEPTH_ROOT)
        page->is_listing = text_equal(name, "ListBucketResult");
    buf_reset(&page->text);
}

static void on_text(void *context, const char *text, int len)
{
    buf_add(&((struct page *)context)->text, text, (size_t)len);
}

static int64_t parse_time_ns(const char *text)
{
    struct tm time = {0};

    return strptime(text, "%Y-%m-%dT%H:%M:%S", &time) ? time_in_ns(timegm(&time), 1000 * NS_PER_MS)
                                                      : 0;
}

static void take_object_field(struct log_part *object, const char *name, struct str text)
{
    int64_t size;

    if (text_equal(name, "Key") && !object->address)
        object->address = xstrdup(text.at);
    else if (text_equal(name, "ETag") && !object->etag && text.len)
        object->etag = xstrdup(text.at);
    else if (text_equal(name, "LastModified"))
        object->mtime_ns = parse_time_ns(text.at);
    else if (text_equal(name, "Size") && str_to_int(text, &size))
        object->size = MAX(size, 0);
}

static void take_page_field(struct page *page, const char *name, struct str text)
{
    if (text_equal(name, "Contents") && page->object.address) {
        VEC_PUSH(page->objects, page->object);
        page->object = (struct log_part){0};
    } else if (text_equal(name, "IsTruncated")) {
        page->is_truncated = str_is(text, "true");
    } else if (text_equal(name, "EncodingType")) {
        page->keys_are_escaped = str_is(text, "url");
    } else if (text_equal(name, "NextContinuationToken")) {
        buf_add_str(page->next_token, text);
    }
    log_part_release(&page->object);
}

static void on_end(void *context, const char *name)
{
    struct page *page = context;

    if (page->depth == DEPTH_OBJECT_FIELD)
        take_object_field(&page->object, name, buf_str(&page->text));
    else if (page->depth == DEPTH_PAGE_FIELD)
        take_page_field(page, name, buf_str(&page->text));
    page->depth--;
}

static int parse(struct page *page, struct str xml, struct err *err)
{
    static const struct dynamic_symbol symbols[] = {
        DYNAMIC_SYMBOL(expat, XML_ParserCreate),
        DYNAMIC_SYMBOL(expat, XML_SetUserData),
        DYNAMIC_SYMBOL(expat, XML_SetElementHandler),
        DYNAMIC_SYMBOL(expat, XML_SetCharacterDataHandler),
        DYNAMIC_SYMBOL(expat, XML_Parse),
        DYNAMIC_SYMBOL(expat, XML_ParserFree),
    };

    if (!expat.XML_ParserFree &&
        dynamic_load("libexpat.so.1", symbols, ARRAY_LEN(symbols), err) < 0)
        return -1;

    XML_Parser parser = expat.XML_ParserCreate(NULL);

    if (!parser)
        alloc_fail();
    expat.XML_SetUserData(parser, page);
    expat.XML_SetElementHandler(parser, on_start, on_end);
    expat.XML_SetCharacterDataHandler(parser, on_text);

    bool well_formed = expat.XML_Parse(parser, xml.at, (int)xml.len, true) == XML_STATUS_OK;

    expat.XML_ParserFree(parser);
    if (!well_formed || !page->is_listing)
        return err_set(err, "the server's answer is not an S3 listing");
    if (page->is_truncated && !page->next_token->len)
        return err_set(err, "the listing stops early, without a token for the next page");
    return 0;
}

/* S3 escapes keys as in a web form, where '+' is a space. */
static char *unescape_key(char *key)
{
    for (char *plus = key; (plus = strchr(plus, '+'));)
        *plus = ' ';

    char *plain = percent_decode(str_of(key));

    free(key);
    return plain;
}

int s3_parse_listing(struct str xml, struct str bucket, file_list *files, struct buf *next_token,
                     struct err *err)
{
    struct page page = {.next_token = next_token};

    buf_reset(next_token);

    int rc = parse(&page, xml, err);

    if (!page.is_truncated)
        buf_reset(next_token);
    VEC_EACH (object, page.objects) {
        char *key = page.keys_are_escaped ? unescape_key(object->address) : object->address;

        object->address = xasprintf("s3://%.*s/%s", STR_ARGS(bucket), key);
        file_list_add(files, xstrdup(object->address), *object);
        free(key);
    }
    VEC_RELEASE(page.objects);
    log_part_release(&page.object);
    buf_release(&page.text);
    return rc;
}
