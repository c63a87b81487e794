#include "scheduler/discover/local.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/intern.h"
#include "core/base/number.h"
#include "core/input/address.h"
#include "core/input/limits.h"
#include "core/input/zip.h"

#define SCHEME "file:"

struct walk {
    struct search *search;
    struct intern_pool visited; /* each directory's device and inode */
    struct text_map links;      /* the name of each link to a file, to the name of its target */
    struct arena link_texts;
};

static char *name_of(const char *path)
{
    return xasprintf(SCHEME "%s", path);
}

/* Of a path that cannot be resolved. */
static char *absolute_name_of(const char *path)
{
    char *directory = path[0] == '/' ? NULL : realpath(".", NULL);

    while (text_starts_with(path, "./"))
        path += strlen("./");

    char *absolute = path_join(text_or(directory, ""), path);
    char *name = name_of(absolute);

    free(absolute);
    free(directory);
    return name;
}

static void fail(struct search *search, const char *path, const char *what, const char *cause)
{
    char *name = absolute_name_of(path);
    char *shown = address_shown(path);

    search_fail(search, name, "%s '%s': %s", what, shown, cause);
    free(shown);
    free(name);
}

static struct listed_file describe_file(const char *path, const struct stat *status)
{
    /* Unsigned, so that a time beyond the year 2262 wraps. */
    uint64_t mtime_ns =
        (uint64_t)status->st_mtim.tv_sec * 1000 * NS_PER_MS + (uint64_t)status->st_mtim.tv_nsec;

    return (struct listed_file){
        name_of(path),
        {.address = xstrdup(path), .size = status->st_size, .mtime_ns = (int64_t)mtime_ns},
    };
}

/* Whether this is the walk's first sight of a directory, which is what ends a loop of links. */
static bool visit(struct walk *walk, const struct stat *status)
{
    char key[2 * NUMBER_TEXT_MAX];
    char *end = int_format(key, (int64_t)status->st_dev);
    size_t known = walk->visited.texts.len;

    *end++ = ':';
    intern(&walk->visited, str_between(key, int_format(end, (int64_t)status->st_ino)));
    return walk->visited.texts.len > known;
}

static void walk_directory(struct walk *walk, const char *path, int depth_left);

/* A link to a file keeps its own name until the files are grouped, since it may be a part. */
static void walk_link(struct walk *walk, const char *path, int depth_left)
{
    char *target = realpath(path, NULL);
    struct stat status;

    if (!target || stat(target, &status) < 0) {
        if (errno != ENOENT && errno != ELOOP && errno != ENOTDIR)
            fail(walk->search, path, "cannot follow", strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        if (visit(walk, &status))
            walk_directory(walk, target, depth_left);
    } else if (S_ISREG(status.st_mode)) {
        bool is_zip = name_has_suffix(path, ".zip") && name_has_suffix(target, ".zip");

        VEC_PUSH(walk->search->files, describe_file(is_zip ? target : path, &status));
        text_map_put(&walk->links, str_of(arena_printf(&walk->link_texts, SCHEME "%s", path)),
                     arena_text(&walk->link_texts, str_of(target)));
    }
    free(target);
}

/* `name` is `path` as seen from the directory `parent`. Pipes, sockets and devices are passed over,
 * and so is a file that went away after it was listed. */
static void walk_entry(struct walk *walk, int parent, const char *name, const char *path,
                       int depth_left)
{
    struct stat status;

    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
        if (errno != ENOENT)
            fail(walk->search, path, "cannot read", strerror(errno));
    } else if (S_ISREG(status.st_mode)) {
        VEC_PUSH(walk->search->files, describe_file(path, &status));
    } else if (S_ISLNK(status.st_mode)) {
        walk_link(walk, path, depth_left);
    } else if (S_ISDIR(status.st_mode) && (!depth_left || visit(walk, &status))) {
        walk_directory(walk, path, depth_left);
    }
}

static void walk_directory(struct walk *walk, const char *path, int depth_left)
{
    if (!depth_left) {
        if (walk->search->how->recursive)
            fail(walk->search, path, "cannot list", "it is past the directory depth limit");
        return;
    }

    DIR *directory = opendir(path);
    int fd = directory ? dirfd(directory) : -1;

    for (const struct dirent *entry; fd >= 0 && (errno = 0, entry = readdir(directory));) {
        if (entry->d_name[0] == '.' || path_is_litter(entry->d_name))
            continue;

        char *child = path_join(path, entry->d_name);

        walk_entry(walk, fd, entry->d_name, child, depth_left - 1);
        free(child);
    }
    if (errno)
        fail(walk->search, path, "cannot list", strerror(errno));
    if (directory)
        closedir(directory);
}

static struct walk walk_begin(struct search *search)
{
    struct walk walk = {.search = search};
    struct stat status;

    if (search->how->skip_directory && stat(search->how->skip_directory, &status) == 0)
        visit(&walk, &status);
    return walk;
}

/* The logs from `first` on that are links take the names of their targets. */
static void walk_end(struct walk *walk, size_t first)
{
    log_list *logs = &walk->search->logs;

    for (size_t i = first; walk->links.len && i < logs->len; i++) {
        struct log *log = &logs->items[i];
        const char *target = text_map_get(&walk->links, str_of(log->address));

        if (target && log->parts.len == 1 && !log->parts.items[0].zip_entry) {
            char *name = name_of(target);

            free(log->address);
            free(log->parts.items[0].address);
            log->address = address_shown(name);
            log->parts.items[0].address = xstrdup(target);
            free(name);
        }
    }
    intern_release(&walk->visited);
    text_map_release(&walk->links);
    arena_release(&walk->link_texts);
}

static void search_directory(struct search *search, const char *real_path,
                             const struct stat *status)
{
    struct walk walk = walk_begin(search);
    size_t first = search->logs.len;
    char *name = name_of(real_path);

    visit(&walk, status);
    walk_directory(&walk, real_path, search_depth(search));
    search_group_directory(search, name);
    walk_end(&walk, first);
    free(name);
}

/* A pipe can be read only once, so it is left unopened. The shell's <(...) is one of this process's
 * descriptors, which a worker may not have. */
static void add_pipe(struct search *search, const char *path)
{
    bool is_descriptor =
        text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/proc/self/fd/");
    struct listed_file file = {.name = absolute_name_of(path)};

    file.part.address = is_descriptor
                            ? xasprintf("/proc/%d/fd/%s", (int)getpid(), path_base_name(path))
                            : xstrdup(file.name + strlen(SCHEME));
    search_add_named(search, &file, false);
}

static void search_existing(struct search *search, const char *path, const struct stat *status)
{
    char *real_path = realpath(path, NULL);

    if (real_path && S_ISDIR(status->st_mode)) {
        search_directory(search, real_path, status);
    } else if (real_path && S_ISREG(status->st_mode)) {
        struct listed_file file = describe_file(real_path, status);
        const struct discovery *how = search->how;
        bool is_known = how->is_known && how->is_known(how->context, file.name);

        search_add_named(search, &file, !is_known && file_starts_as_zip(&file));
    } else if (S_ISDIR(status->st_mode)) {
        fail(search, path, "cannot list", strerror(errno));
    } else {
        add_pipe(search, path);
    }
    free(real_path);
}

/* Its directory resolved, and its own name kept. */
static void walk_matched_file(struct walk *walk, const char *path)
{
    const char *name = path_base_name(path);
    char *directory = xasprintf("%.*s.", (int)(name - path), path);
    char *real_directory = realpath(directory, NULL);
    char *real_path = path_join(text_or(real_directory, directory), name);

    if (!path_is_litter(name))
        walk_entry(walk, AT_FDCWD, real_path, real_path, 0);
    free(real_path);
    free(real_directory);
    free(directory);
}

static bool is_litter_directory(const char *path)
{
    return !text_ends_with(path, "/") && path_is_litter(path_base_name(path));
}

static void search_matches(struct search *search, const glob_t *matches)
{
    struct walk walk = walk_begin(search);
    VEC(const char *) directories = {0};

    for (size_t i = 0; i < matches->gl_pathc; i++) {
        if (path_is_directory(matches->gl_pathv[i]))
            VEC_PUSH(directories, matches->gl_pathv[i]);
        else
            walk_matched_file(&walk, matches->gl_pathv[i]);
    }
    search_group(search);
    VEC_EACH (directory, directories) {
        struct stat status;
        size_t before = search->logs.len;

        if (stat(*directory, &status) == 0 && visit(&walk, &status) &&
            !is_litter_directory(*directory))
            search_existing(search, *directory, &status);
        if (search->logs.len > before && !search->logs.items[before].problem)
            search->logs.items[before].named = false;
    }
    walk_end(&walk, 0);
    VEC_RELEASE(directories);
}

static void search_glob(struct search *search, const char *pattern)
{
    glob_t matches;
    int rc = glob(pattern, GLOB_BRACE | GLOB_TILDE, NULL, &matches);

    if (rc == GLOB_NOSPACE)
        alloc_fail();
    if (rc == 0)
        search_matches(search, &matches);
    else
        fail(search, pattern, "cannot expand", "nothing matches it");
    globfree(&matches);
}

/* "ARCHIVE!/NAME", as the status table spells a log within a zip. */
static void search_within_zip(struct search *search, const char *path)
{
    const char *name = strstr(path, ZIP_SEPARATOR);
    char *archive = name ? xasprintf("%.*s", (int)(name - path), path) : NULL;
    struct stat status;
    size_t kept = 0;

    if (archive && stat(archive, &status) == 0)
        search_existing(search, archive, &status);
    VEC_EACH (log, search->logs) {
        log->named = true;
        if (log->problem || text_ends_with(log->address, name))
            search->logs.items[kept++] = *log;
        else
            log_release(log);
    }
    search->logs.len = kept;
    free(archive);
}

const char *local_without_scheme(const char *input)
{
    if (!address_has_scheme(input, "file"))
        return input;

    const char *path = input + strlen(SCHEME);

    return text_starts_with(path, "//localhost/") ? path + strlen("//localhost") : path;
}

char *local_path(const char *input)
{
    if (!address_has_scheme(input, "file"))
        return address_scheme(input).at && !path_exists(input) ? NULL : xstrdup(input);

    const char *path = local_without_scheme(input);

    /* Hadoop writes paths as they are, and browsers with escapes. */
    return path_exists(path) ? xstrdup(path) : percent_decode(str_of(path));
}

void local_search(struct search *search, const char *path)
{
    static const char *const standard_input[] = {"-", "/dev/stdin", "/dev/fd/0", NULL};
    struct stat status;

    if (text_among(path, standard_input)) {
        struct listed_file file = {xstrdup("-"), {.address = xstrdup("-")}};

        search_add_named(search, &file, false);
    } else if (stat(path, &status) == 0) {
        search_existing(search, path, &status);
    } else if (name_has_wildcard(path) || path[0] == '~') {
        search_glob(search, path);
    } else {
        int cause = errno;

        search_within_zip(search, path);
        if (!search->logs.len)
            fail(search, path, "cannot read", strerror(cause));
    }
    if (!search->logs.len)
        fail(search, path, "no event log in",
             search->how->recursive ? "it holds no files to read"
                                    : "it holds no files to read, and recursion is off");
}
