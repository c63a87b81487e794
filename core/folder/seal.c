#include "core/folder/seal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/ledger.h"
#include "core/folder/summary.h"

static int open_folder(const char *folder, struct err *err)
{
    int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

    return fd < 0 ? err_errno(err, "cannot open '%s'", folder) : fd;
}

static void add_file(struct buf *files, int64_t size, const char *below, const char *name)
{
    buf_printf(files, "%" PRId64 " %s%s\n", size, below, name);
}

/* `below` is empty, or ends with a slash. */
static int list_below(const char *folder, const char *below, struct buf *files, struct err *err)
{
    name_list names = {0};
    int fd = open_folder(folder, err), rc = fd < 0 ? -1 : directory_list(folder, &names, err);

    for (size_t i = 0; rc == 0 && i < names.len; i++) {
        const char *name = names.items[i];
        struct stat status;

        if (name[0] == '.' || strchr(name, '\n') || text_equal(name, SUMMARY_FILE))
            continue;
        if (fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
            rc = err_errno(err, "cannot look at '%s/%s'", folder, name);
        } else if (S_ISDIR(status.st_mode)) {
            char *inner = path_join(folder, name), *prefix = xasprintf("%s%s/", below, name);

            rc = list_below(inner, prefix, files, err);
            free(prefix);
            free(inner);
        } else if (S_ISREG(status.st_mode)) {
            add_file(files, status.st_size, below, name);
        }
    }
    if (fd >= 0)
        close(fd);
    name_list_release(&names);
    return rc;
}

int seal_list_files(const char *folder, struct buf *files, struct err *err)
{
    const ledger_entries *written = ledger_entries_of(folder);

    if (!written)
        return list_below(folder, "", files, err);
    VEC_EACH (file, *written)
        add_file(files, (*file)->size, "", (*file)->name);
    return 0;
}

/* Takes the first line off `*files`. False at the end. */
static bool seal_next_file(const char **files, int64_t *size, struct str *name)
{
    const char *blank = strchr(*files, ' '), *end = blank ? strchr(blank, '\n') : NULL;

    if (!end || !str_to_int(str_between(*files, blank), size))
        return false;
    *name = str_between(blank + 1, end);
    *files = end + 1;
    return true;
}

int seal_check(const char *files, const char *folder, struct err *err)
{
    int fd = open_folder(folder, err), rc = MIN(fd, 0);
    struct buf path = {0};
    struct stat status;
    struct str name;
    int64_t size;

    while (rc == 0 && seal_next_file(&files, &size, &name)) {
        buf_reset(&path);
        buf_add_str(&path, name);
        if (fstatat(fd, buf_text(&path), &status, 0) < 0)
            rc = err_errno(err, "cannot find '%s/%s'", folder, buf_text(&path));
        else if (status.st_size != size)
            rc = err_set(err, "'%s/%s' has %" PRId64 " bytes, and was written with %" PRId64,
                         folder, buf_text(&path), (int64_t)status.st_size, size);
    }
    if (fd >= 0)
        close(fd);
    buf_release(&path);
    return rc;
}
