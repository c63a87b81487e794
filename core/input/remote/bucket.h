/* What the stores with buckets share. */
#ifndef CORE_INPUT_REMOTE_BUCKET_H
#define CORE_INPUT_REMOTE_BUCKET_H

#include "core/input/source.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

/* Whether `text` is not empty, and has only those characters. */
bool consists_of(struct str text, const char *characters);
/* Fails unless `name` could be a bucket's, and so is safe within a URL. */
int bucket_check_name(struct str name, struct err *err);
/* What follows the bucket and its slash. It may be empty. */
const char *bucket_key(const char *address);
/* Appends a configured endpoint without its closing slash, and with https:// if it has no scheme.
 */
void endpoint_add(struct buf *url, const char *endpoint);

/* Where the fields are in a page of a listing in XML: each is a path, as struct xml_element has it.
 */
struct xml_listing {
    const char *root, *object, *name, *size, *mtime, *etag, *next_token;
    /* The following may be NULL. */
    const char *is_truncated; /* "true" or "false" */
    const char *encoding;     /* "url" if the names are escaped as in a web form */
    const char *is_directory; /* "true", for an object that is left out */
};

/* A source's `list_page`, given the request for that page. */
int xml_listing_fetch(const struct xml_listing *form, const struct http_request *request,
                      struct buf *token, entry_list *entries, struct err *err);

#endif
