#include "core/base/redact_options.h"

#include "core/base/redact.h"

static bool is_name_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '_' || byte == '.' || byte == '-';
}

/* The name that the '=' or '>' at `sign` gives a value to; empty for a comparison or a type. */
static struct str name_before(const char *text, const char *sign)
{
    const char *end = sign;

    if (*sign == '>') {
        if (sign - text < 2 || memcmp(sign - 2, " -", 2) != 0 || sign[1] != ' ')
            return STR("");
        end -= 2;
    }

    const char *start = end;

    while (start > text && is_name_byte(start[-1]))
        start--;
    return str_between(start, end);
}

/* Values are not quoted, so a comma or a bracket ends one only where a list could go on. */
static const char *value_end(const char *at, bool in_url)
{
    size_t depth = 0;

    for (; *at && *at != '\n'; at++) {
        if ((*at == ',' && at[1] == ' ') || (in_url && (*at == '&' || *at == ';')))
            break;
        if (*at == '(' || *at == '[') {
            depth++;
        } else if (*at == ')' || *at == ']') {
            if (depth)
                depth--;
            else if (strchr(", )]\n", at[1]))
                break;
        }
    }
    return at;
}

const char *redact_options(const char *text, struct buf *scratch)
{
    const char *copied = text;

    buf_reset(scratch);
    for (const char *at = text; (at = strpbrk(at, "=>"));) {
        struct str name = name_before(text, at);

        if (!name.len || !looks_secret(name)) {
            at++;
            continue;
        }

        const char *value = at + (*at == '>' ? 2 : 1);

        buf_add_str(scratch, str_between(copied, value));
        buf_add_text(scratch, REDACTED_TEXT);
        at = copied = value_end(value, name.at > text && strchr("?&;", name.at[-1]));
    }
    if (copied == text)
        return text;
    buf_add_text(scratch, copied);
    return buf_text(scratch);
}
