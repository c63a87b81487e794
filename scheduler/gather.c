#include "scheduler/gather.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scheduler/manifest.h"
#include "scheduler/publish.h"

#define COPY_BLOCK_BYTES (64 * 1024)

static int copy_file(const char *from, const char *to, struct err *err)
{
    char block[COPY_BLOCK_BYTES];
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t got = -1;

    while (out >= 0 && (got = read(in, block, sizeof block)) > 0)
        if (fd_write_all(out, block, (size_t)got) < 0)
            break;

    int error = got == 0 ? 0 : errno;

    if (out >= 0 && close(out) < 0 && !error)
        error = errno;
    if (in >= 0)
        close(in);
    errno = error;
    return error ? err_errno(err, "cannot copy '%s' to '%s'", from, to) : 0;
}

/* Sharing files is safe, since a published one is only ever replaced, never changed. */
static int clone_tree(const char *from, const char *to, struct err *err)
{
    name_list names = {0};
    int rc = directory_list(from, &names, err) < 0 ? -1 : directory_make(to, err);

    for (size_t i = 0; rc == 0 && i < names.len; i++) {
        char *source = path_join(from, names.items[i]), *target = path_join(to, names.items[i]);

        if (link(source, target) < 0)
            rc = path_is_directory(source) ? clone_tree(source, target, err)
                                           : copy_file(source, target, err);
        free(target);
        free(source);
    }
    name_list_release(&names);
    return rc;
}

static bool is_within(const char *folder, const struct stat *directory)
{
    char *parent = xasprintf("%.*s", (int)(path_base_name(folder) - folder), folder);
    struct stat status;
    bool same = stat(parent, &status) == 0 && status.st_dev == directory->st_dev &&
                status.st_ino == directory->st_ino;

    free(parent);
    return same;
}

/* The folders that come in may have been made with other options than the manifest vouches for. */
static int forget_logs(const struct folder_list *found, const char *directory, struct err *err)
{
    struct manifest manifest;
    int rc = manifest_load(&manifest, directory, err);

    VEC_EACH (folder, found->folders)
        manifest_forget(&manifest, folder->summary.log_address);
    if (rc == 0)
        rc = manifest_save(&manifest, err);
    manifest_release(&manifest);
    return rc;
}

static int publish_all(struct publisher *publisher, const struct folder_list *found,
                       const struct output *output, struct err *err)
{
    char *staged = path_join(output->staging, "folder");
    struct stat own;
    int rc = stat(output->directory, &own) < 0
                 ? err_errno(err, "cannot look at '%s'", output->directory)
                 : forget_logs(found, output->directory, err);

    VEC_EACH (folder, found->folders) {
        if (rc < 0 || is_within(folder->path, &own) ||
            !publisher_wants(publisher, &folder->summary))
            continue;
        rc = clone_tree(folder->path, staged, err);
        if (rc == 0)
            rc = publisher_offer(publisher, &folder->summary, staged, err);
        if (rc == 0)
            rc = tree_remove(staged, err);
    }
    free(staged);
    return rc;
}

/* A log that won in its own output may have lost to a copy in another. */
static void judge_again(struct status_list *status, struct publisher *publisher)
{
    VEC_EACH (row, status->rows) {
        const struct app_folder *folder =
            row->app_id ? publisher_find(publisher, row->app_id, row->attempt) : NULL;

        if (folder && text_equal(folder->summary.log_address, row->log_address)) {
            row->status = STATUS_SUCCESS;
            row->description = folder->summary.remarks;
        } else if (folder) {
            status_mark_as_copy(status, row, folder->summary.log_address);
        }
    }
    status_settle(status);
}

int gather_outputs(const name_list *sources, const struct output *output, bool raw_csv,
                   struct folder_list *apps, struct err *err)
{
    struct publisher publisher = {.directory = output->directory};
    struct folder_list found = {0};
    struct status_list status = {0};
    int rc = 0;

    VEC_EACH (source, *sources)
        if (rc == 0 &&
            (folder_list_scan(&found, *source, err) < 0 || status_read(&status, *source, err) < 0))
            rc = -1;
    folder_list_settle(&found);
    if (rc == 0)
        rc = publish_all(&publisher, &found, output, err);
    if (rc == 0) {
        VEC_EACH (folder, found.folders) {
            const struct app_folder *published =
                publisher_find(&publisher, folder->summary.id, folder->summary.attempt);

            folder_list_add_copy(apps, published ? published : folder);
        }
        folder_list_settle(apps);
        judge_again(&status, &publisher);
        rc = status_write(&status, output->directory, raw_csv, err);
    }
    status_release(&status);
    publisher_release(&publisher);
    folder_list_release(&found);
    return rc;
}
