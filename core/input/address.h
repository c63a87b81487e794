/* The spelling of addresses: schemes, percent escapes, and the form that may be shown. */
#ifndef CORE_INPUT_ADDRESS_H
#define CORE_INPUT_ADDRESS_H

#include "core/base/buf.h"

/* The "s3" of "s3://bucket", or no text for a path. */
struct str address_scheme(const char *address);
/* Whether the scheme is `name`, in either case. */
bool address_has_scheme(const char *address, const char *name);
/* Whether it is one of the NULL-terminated `names`. */
bool address_scheme_among(const char *address, const char *const *names);

/* Slices of SCHEME://USER@HOST/PATH?QUERY. `user` and `query` may have no text. `user` includes any
 * password, `host` any port, and `path` its first slash. In an object's key, '?' is just a
 * character. Azure's CONTAINER@ACCOUNT is all `host`. */
struct url {
    struct str scheme, user, host, path, query;
};

/* `address` must have a scheme. */
struct url address_split(const char *address);

/* The arguments for a slice's "%.*s". */
#define STR_ARGS(slice) (int)(slice).len, text_or((slice).at, "")

/* For tables and messages: clean UTF-8, and a URL without its user, password and query, any of
 * which may be a credential. The caller frees it. */
char *address_shown(const char *address);

/* Escapes all but letters, digits, "-._~" and the bytes in `kept`. */
void percent_encode(struct buf *out, struct str text, const char *kept);
/* A '%' without two hexadecimal digits stays as it is, and so does "%00". The caller frees it. */
char *percent_decode(struct str text);

#endif
