#include "scheduler/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/map.h"
#include "core/folder/folder.h"

#define LOCK_FILE ".lock"
#define STAGING_PREFIX ".staging"

static bool is_same_file(int fd, const char *path)
{
    struct stat opened, named;

    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* A record lock works over NFS, is not inherited by workers, and ends with the process. A file
 * system without locks gives another error than these two, and is used unlocked. */
static int lock(struct output *output, struct err *err)
{
    char *path = path_join(output->directory, LOCK_FILE);
    int rc = 0;

    while (rc == 0) {
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

        if (fd < 0) {
            rc = err_errno(err, "cannot write in '%s'", output->directory);
            break;
        }
        if (fcntl(fd, F_SETLK, &whole) < 0 && (errno == EACCES || errno == EAGAIN)) {
            fcntl(fd, F_GETLK, &whole);
            rc = err_set(err,
                         "'%s' is locked: another sparkprof (process %d) is already running in it",
                         output->directory, (int)whole.l_pid);
        } else if (is_same_file(fd, path)) { /* else its last holder has just removed it */
            output->lock_path = path;
            output->lock_fd = fd;
            return 0;
        }
        close(fd);
    }
    free(path);
    return rc;
}

/* Reports and files are staged under their own names with a dot in front. */
static bool is_leftover(const char *name)
{
    return text_starts_with(name, STAGING_PREFIX) ||
           (name[0] == '.' && folder_reserved_prefix(name + 1));
}

static int rename_within(const char *directory, const char *name, size_t kept, struct err *err)
{
    char *from = path_join(directory, name);
    char *to = xasprintf("%s/%.*s", directory, (int)kept, name);
    int rc = 0;

    if (!path_exists(to) && folder_holds(from, SUMMARY_FILE) && rename(from, to) < 0)
        rc = err_errno(err, "cannot rename '%s'", from);
    free(to);
    free(from);
    return rc;
}

/* If the folder of an application's highest attempt is gone, the next highest takes its name. A
 * run that dies while it makes way for a new attempt leaves that state. */
static int promote_attempts(const char *directory, const name_list *names, struct err *err)
{
    struct text_map highest = {0};
    int64_t attempt, best;
    int rc = 0;

    VEC_EACH (name, *names) {
        struct str app = {*name, folder_name_split(*name, &attempt)};
        const char *rival = app.len ? text_map_get(&highest, app) : NULL;

        if (app.len && (!rival || (folder_name_split(rival, &best) && attempt > best)))
            text_map_put(&highest, app, *name);
    }
    VEC_EACH (name, *names) {
        struct str app = {*name, folder_name_split(*name, &attempt)};

        if (rc == 0 && app.len && text_map_get(&highest, app) == *name)
            rc = rename_within(directory, *name, app.len, err);
    }
    text_map_release(&highest);
    return rc;
}

static int tidy(const char *directory, struct err *err)
{
    name_list names = {0};
    int rc = directory_recover(directory, err);

    if (rc == 0)
        rc = directory_list(directory, &names, err);
    VEC_EACH (name, names) {
        if (rc < 0 || !is_leftover(*name))
            continue;

        char *path = path_join(directory, *name);

        rc = tree_remove(path, err);
        free(path);
    }
    if (rc == 0)
        rc = promote_attempts(directory, &names, err);
    name_list_release(&names);
    return rc;
}

int output_open(struct output *output, const char *directory, struct err *err)
{
    *output = (struct output){.directory = xstrdup(directory)};
    if (directory_make(directory, err) < 0 || lock(output, err) < 0 || tidy(directory, err) < 0)
        return -1;
    /* Named for this process, so that no dying worker of a killed run can write into it. */
    output->staging = xasprintf("%s/" STAGING_PREFIX "-%d", directory, (int)getpid());
    return directory_make(output->staging, err);
}

void output_close(struct output *output)
{
    struct err left_to_the_next_run;

    if (output->staging)
        tree_remove(output->staging, &left_to_the_next_run);
    if (output->lock_path) {
        unlink(output->lock_path);
        close(output->lock_fd);
    }
    free(output->lock_path);
    free(output->staging);
    free(output->directory);
    *output = (struct output){0};
}

static bool is_profile_directory(const char *path)
{
    return folder_holds(path, RUNTIME_FILE) || folder_holds(path, STATUS_TABLE ".csv");
}

char *output_find(const char *path)
{
    char *inner = path_join(path, PROFILE_DIRECTORY);

    if (is_profile_directory(inner))
        return inner;
    free(inner);
    return is_profile_directory(path) ? xstrdup(path) : NULL;
}
