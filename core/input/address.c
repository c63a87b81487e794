#include "core/input/address.h"

#include <ctype.h>
#include <strings.h>

#include "core/base/utf8.h"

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

char *address_shown(const char *address)
{
    struct str scheme = address_scheme(address);
    struct buf shown = {0};
    const char *rest = address;

    if (scheme.at && text_starts_with(address + scheme.len, "://")) {
        const char *authority = address + scheme.len + strlen("://");
        const char *at_sign = memrchr(authority, '@', strcspn(authority, "/"));

        buf_add_str(&shown, str_between(address, authority));
        rest = at_sign ? at_sign + 1 : authority;
    }

    /* In an S3 key, as in a path, '?' is an ordinary character. */
    bool has_query =
        scheme.at && !address_has_scheme(address, "s3") && !address_has_scheme(address, "file");

    add_clean(&shown, (struct str){rest, strcspn(rest, has_query ? "?" : "")});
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
