/* UTF-8. All text is cleaned once, where it enters the program; the rest may assume it valid. */
#ifndef CORE_BASE_UTF8_H
#define CORE_BASE_UTF8_H

#include "core/base/buf.h"

#define REPLACEMENT_CHARACTER 0xFFFDU

/* Valid UTF-8 without a NUL. */
bool utf8_is_clean(struct str text);
/* Appends `text` with U+FFFD in place of each NUL and each invalid sequence. */
void utf8_add_clean(struct buf *out, struct str text);
/* NUL and surrogates are written as U+FFFD. */
void utf8_add_code_point(struct buf *out, uint32_t code_point);
/* The longest prefix of at most `max_characters` characters. */
struct str utf8_prefix(struct str text, size_t max_characters);
/* Terminal cells, whatever the locale: East Asian wide characters and emoji take two. */
size_t utf8_width(struct str text);

#endif
