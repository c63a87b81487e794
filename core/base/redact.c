#include "core/base/redact.h"

#include <strings.h>

static bool starts_with_word(const char *at, const char *end, struct str word)
{
    return (size_t)(end - at) >= word.len && strncasecmp(at, word.at, word.len) == 0;
}

#define LETTER_PAIR(first, second) ((first) << 8 | (second))

bool looks_secret(struct str text)
{
    /* Values can be 100 KB long, so two letters pick the one word that is worth comparing. */
    for (size_t i = 0; i + 1 < text.len; i++) {
        const char *at = text.at + i, *end = text.at + text.len;
        bool found = false;

        switch (LETTER_PAIR((unsigned char)at[0] | 0x20, (unsigned char)at[1] | 0x20)) {
        case LETTER_PAIR('s', 'e'):
            found = starts_with_word(at, end, STR("secret"));
            break;
        case LETTER_PAIR('p', 'a'):
            found = starts_with_word(at, end, STR("password"));
            break;
        case LETTER_PAIR('t', 'o'):
            found = starts_with_word(at, end, STR("token"));
            break;
        case LETTER_PAIR('a', 'c'):
            found = starts_with_word(at, end, STR("accesskey")) ||
                    starts_with_word(at, end, STR("access.key"));
            break;
        }
        if (found)
            return true;
    }
    return false;
}
