/* The spelling of addresses: schemes, percent escapes, and the form that may be shown. */
#ifndef CORE_INPUT_ADDRESS_H
#define CORE_INPUT_ADDRESS_H

#include "core/base/buf.h"

/* The "s3" of "s3://bucket", or no text for a path. */
struct str address_scheme(const char *address);
/* Whether the scheme is `name`, in either case. */
bool address_has_scheme(const char *address, const char *name);

/* For tables and messages: clean UTF-8, and a URL without its user, password and query, any of
 * which may be a credential. The caller frees it. */
char *address_shown(const char *address);

/* Escapes all but letters, digits, "-._~" and the bytes in `kept`. */
void percent_encode(struct buf *out, struct str text, const char *kept);
/* A '%' without two hexadecimal digits stays as it is, and so does "%00". The caller frees it. */
char *percent_decode(struct str text);

#endif
