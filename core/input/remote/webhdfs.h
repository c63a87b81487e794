/* HDFS through its REST interface. An address is webhdfs://[USER@]HOST[:PORT]/PATH[?QUERY], or
 * swebhdfs: for TLS, with the path escaped. The query, such as a delegation token, is passed on. */
#ifndef CORE_INPUT_REMOTE_WEBHDFS_H
#define CORE_INPUT_REMOTE_WEBHDFS_H

#include "core/input/log.h"
#include "core/input/remote/http.h"

struct hdfs_entry {
    char *name; /* unescaped; empty when the listed path is itself a file */
    bool is_directory;
    int64_t size, mtime_ns;
};

typedef VEC(struct hdfs_entry) hdfs_entry_list;

bool address_is_webhdfs(const char *address);

/* As http_open. */
struct stream *webhdfs_open(const char *address, int64_t offset, struct http_answer *answer,
                            struct err *err);
/* Appends a directory's entries. `answer` is the server's last. */
int webhdfs_list(const char *address, hdfs_entry_list *entries, struct http_answer *answer,
                 struct err *err);
void hdfs_entry_list_release(hdfs_entry_list *entries);

#endif
