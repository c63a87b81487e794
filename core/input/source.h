/* Where bytes are stored. Each kind of place is one `struct source`, chosen by an address's scheme.
 * Any thread may call these, and what is not there is a failure with ENOENT. */
#ifndef CORE_INPUT_SOURCE_H
#define CORE_INPUT_SOURCE_H

#include "core/input/remote/http.h"

struct source_entry {
    char *name; /* unescaped; enum source_shape says from where it counts */
    char *etag; /* or NULL */
    bool is_directory;
    int64_t size, mtime_ns;
};

typedef VEC(struct source_entry) entry_list;

enum source_shape {
    /* It has only `open`, and a range may cost as much as all that is before it. */
    SOURCE_SINGLE_FILES,
    /* A bucket. A listing has every object whose address starts with the listed one, and names each
     * by its whole key. Addresses have no escapes. */
    SOURCE_KEYS,
    /* A listing has the children of a directory, or for a file one entry without a name. Addresses
     * have percent escapes. */
    SOURCE_TREE,
};

struct source {
    const char *schemes[5]; /* up to a NULL */
    enum source_shape shape;
    /* Waits for the first bytes. NULL on failure. Either way it fills `answer`. The stream may
     * go on past the range's length. */
    struct stream *(*open)(const char *address, struct byte_range range, struct http_answer *answer,
                           struct err *err);
    /* Appends the page that `token` names, or the first if that is empty. Leaves the next page's in
     * `token`, or nothing after the last. */
    int (*list_page)(const char *address, struct buf *token, entry_list *entries, struct err *err);
    /* Makes or replaces a file, with any directories that it needs. `headers` give its type. */
    int (*put)(const char *address, const char *headers, struct str bytes, struct err *err);
    int (*remove)(const char *address, struct err *err);
};

/* Each is in the file of its name in remote/. */
extern const struct source azure_source, dbfs_source, gcs_source, hdfs_source, s3_source,
    web_source;

/* The disk for a path. NULL for an unknown scheme. */
const struct source *source_of(const char *address);
/* Fails, with advice, if no source serves `address` or if it holds a bucket's keys. */
int source_check_address(const char *address, struct err *err);

/* As a source's `open`. A log that has lost its ".inprogress" since it was listed is followed to
 * its new name. */
struct stream *source_open_range(const char *address, struct byte_range range,
                                 struct http_answer *answer, struct err *err);
/* The same, for all from `offset` on. */
struct stream *source_open(const char *address, int64_t offset, struct err *err);

/* Appends all the pages of a listing. The source must have listings. */
int source_list(const char *address, entry_list *entries, struct err *err);
void entry_list_release(entry_list *entries);

#endif
