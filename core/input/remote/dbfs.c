/* Databricks' dbfs:/PATH, through the mount that each of its nodes has. That mount is a store in
 * disguise: slow to answer, and written only a whole file at a time. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/outfile.h"
#include "core/input/address.h"
#include "core/input/source.h"

/* The caller frees it. NULL on failure. Volumes are mounted at the root. */
static char *path_of(const char *address, struct err *err)
{
    const char *rest = address + strlen("dbfs:");
    const char *mount = text_or(getenv("SPARKPROF_DBFS_MOUNT"), "/dbfs");

    rest += strspn(rest, "/");
    if (text_starts_with(rest, "Volumes/"))
        mount = "/";
    if (!path_is_directory(mount)) {
        err_describe(err,
                     "DBFS is not mounted at %s; run on a Databricks cluster, or give the address "
                     "of the bucket behind it",
                     mount);
        return NULL;
    }

    char *plain = percent_decode(str_of(rest));
    char *path = path_join(mount, plain);

    free(plain);
    return path;
}

static struct stream *open_file(const char *address, struct byte_range range,
                                struct http_answer *answer, struct err *err)
{
    char *path = path_of(address, err);
    struct stream *stream = path ? stream_of_file(path, range.offset, err) : NULL;

    *answer = (struct http_answer){0};
    free(path);
    return stream;
}

static void add_entry(entry_list *entries, const char *name, const struct stat *status)
{
    if (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))
        VEC_PUSH(*entries, (struct source_entry){
                               .name = xstrdup(name),
                               .is_directory = S_ISDIR(status->st_mode),
                               .size = status->st_size,
                               .mtime_ns = time_in_ns(status->st_mtime, 1000 * NS_PER_MS),
                           });
}

static int list_path(const char *path, entry_list *entries, struct err *err)
{
    struct stat status;
    name_list names = {0};

    if (stat(path, &status) < 0)
        return err_errno(err, "cannot read '%s'", path);
    if (!S_ISDIR(status.st_mode)) {
        add_entry(entries, "", &status);
        return 0;
    }

    int rc = directory_list(path, &names, err);

    for (size_t i = 0; rc == 0 && i < names.len; i++) {
        char *child = path_join(path, names.items[i]);

        if (lstat(child, &status) == 0)
            add_entry(entries, names.items[i], &status);
        else if (errno != ENOENT)
            rc = err_errno(err, "cannot read '%s'", child);
        free(child);
    }
    name_list_release(&names);
    return rc;
}

static int list_page(const char *address, struct buf *token, entry_list *entries, struct err *err)
{
    char *path = path_of(address, err);
    int rc = path ? list_path(path, entries, err) : -1;

    (void)token;
    free(path);
    return rc;
}

static int put_file(const char *address, const char *headers, struct str bytes, struct err *err)
{
    char *path = path_of(address, err);

    (void)headers;
    if (!path)
        return -1;

    char *directory = xasprintf("%.*s", STR_ARGS(str_between(path, path_base_name(path))));
    struct outfile out;
    int rc = directory_make(directory, err);

    outfile_init(&out, directory, path_base_name(path), OUTFILE_STAGED);
    for (size_t at = 0; rc == 0 && at < bytes.len; at += MIB) {
        buf_add(&out.buf, bytes.at + at, MIN(bytes.len - at, (size_t)MIB));
        outfile_drain(&out);
    }
    if (rc == 0)
        rc = outfile_commit(&out, err);
    outfile_abandon(&out);
    free(directory);
    free(path);
    return rc;
}

static int remove_file(const char *address, struct err *err)
{
    char *path = path_of(address, err);
    int rc = path ? 0 : -1;

    if (path && unlink(path) < 0)
        rc = err_errno(err, "cannot remove '%s'", path);
    free(path);
    return rc;
}

const struct source dbfs_source = {.schemes = {"dbfs"},
                                   .shape = SOURCE_TREE,
                                   .open = open_file,
                                   .list_page = list_page,
                                   .put = put_file,
                                   .remove = remove_file};
