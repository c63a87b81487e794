#include "core/input/address.h"

#include <ctype.h>
#include <strings.h>

#include "core/base/hash.h"
#include "core/base/redact.h"
#include "core/base/utf8.h"

#define DIGITS "0123456789"

struct str address_scheme(const char *address)
{
    const char *end = address;

    while (isalnum((unsigned char)*end) || *end == '+')
        end++;
    return end > address && text_starts_with(end, ":/") ? str_between(address, end)
                                                        : (struct str){0};
}

bool address_has_scheme(const char *address, const char *name)
{
    struct str scheme = address_scheme(address);

    return scheme.len == strlen(name) && strncasecmp(address, name, scheme.len) == 0;
}

/* Invalid bytes are escaped rather than replaced, so that two names stay two. */
static void add_clean(struct buf *out, struct str text)
{
    if (utf8_is_clean(text))
        buf_add_str(out, text);
    else
        percent_encode(out, text, "/:! ");
}

/* Where the host starts. People paste secrets with a bare '/' in them, which shows as a ':' that no
 * port number follows. */
static const char *skip_user(const char *authority, bool has_port)
{
    size_t len = strcspn(authority, "/");
    const char *at_sign = memrchr(authority, '@', len);
    const char *colon = authority[0] == '[' ? NULL : memchr(authority, ':', len);

    if (!at_sign && colon && (!has_port || colon + 1 + strspn(colon + 1, DIGITS) < authority + len))
        at_sign = strrchr(authority, '@');
    return at_sign ? at_sign + 1 : authority;
}

bool address_scheme_among(const char *address, const char *const *names)
{
    while (*names && !address_has_scheme(address, *names))
        names++;
    return *names != NULL;
}

struct url address_split(const char *address)
{
    static const char *const buckets[] = {"s3", "s3a", "s3n", "gs", NULL};
    static const char *const containers[] = {"abfs", "abfss", "wasb", "wasbs", NULL};
    static const char *const may_lack_host[] = {"hdfs", "viewfs", "dbfs", NULL};
    struct url url = {.scheme = address_scheme(address)};
    const char *authority = address + url.scheme.len + strlen(":/");
    bool is_container = address_scheme_among(address, containers);
    bool has_keys = is_container || address_scheme_among(address, buckets);

    if (*authority == '/')
        authority++;
    else if (address_scheme_among(address, may_lack_host))
        authority--;

    bool is_all_host = is_container && authority[strcspn(authority, ":/")] != ':';
    const char *host = is_all_host ? authority : skip_user(authority, !has_keys);

    if (host > authority)
        url.user = str_between(authority, host - 1);
    url.host = (struct str){host, strcspn(host, has_keys ? "/" : "/?")};
    url.path.at = host + url.host.len;
    url.path.len = strcspn(url.path.at, has_keys ? "" : "?");
    if (url.path.at[url.path.len])
        url.query = str_of(url.path.at + url.path.len + 1);
    return url;
}

char *address_shown(const char *address)
{
    struct buf shown = {0};
    struct str rest = str_of(address);

    if (address_scheme(address).at && !address_has_scheme(address, "file")) {
        struct url url = address_split(address);

        buf_add_str(&shown, url.scheme);
        buf_add_text(&shown, "://");
        rest = (struct str){url.host.at, url.host.len + url.path.len};
    }

    struct buf scratch = {0};
    struct str redacted = redact_text(rest, &scratch);

    add_clean(&shown, redacted);
    if (redacted.at != rest.at) /* so that two names stay two */
        buf_printf(&shown, " #%06x", (unsigned)(hash_str(rest) & 0xFFFFFF));
    buf_release(&scratch);
    return buf_detach(&shown);
}

void percent_encode(struct buf *out, struct str text, const char *kept)
{
    static const char digits[] = "0123456789ABCDEF";

    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.at[i];

        if (byte && byte < 0x80 && (isalnum(byte) || strchr("-._~", byte) || strchr(kept, byte)))
            buf_add_char(out, (char)byte);
        else
            buf_add(out, (char[]){'%', digits[byte >> 4], digits[byte & 15]}, 3);
    }
}

/* The byte that the escape at the start of `text` stands for, or 0. */
static char escaped_byte(const char *text, size_t len)
{
    if (len < 3 || text[0] != '%' || !isxdigit((unsigned char)text[1]) ||
        !isxdigit((unsigned char)text[2]))
        return 0;
    return (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
}

char *percent_decode(struct str text)
{
    struct buf plain = {0};

    for (size_t i = 0; i < text.len; i++) {
        char byte = escaped_byte(text.at + i, text.len - i);

        if (byte)
            i += 2;
        else
            byte = text.at[i];
        buf_add_char(&plain, byte);
    }
    return buf_detach(&plain);
}
