/* S3, and stores that speak its protocol. An address is s3://BUCKET/KEY, with the key unescaped. */
#ifndef CORE_INPUT_REMOTE_S3_H
#define CORE_INPUT_REMOTE_S3_H

#include "core/input/layout.h"
#include "core/input/remote/aws_settings.h"
#include "core/input/remote/http.h"

/* As http_open. */
struct stream *s3_open(const char *address, int64_t offset, struct http_answer *answer,
                       struct err *err);
/* Appends every object whose address starts with `prefix`. */
int s3_list(const char *prefix, file_list *files, struct err *err);

/* The URL of an address, without a query. The caller frees it. */
char *s3_url(const struct aws_settings *settings, const char *address);
/* Reads one page of ListObjectsV2. Appends its objects, and gives the token of the next page, which
 * is left empty after the last. */
int s3_parse_listing(struct str xml, struct str bucket, file_list *files, struct buf *next_token,
                     struct err *err);

#endif
