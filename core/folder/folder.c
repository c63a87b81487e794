#include "core/folder/folder.h"

#include <inttypes.h>
#include <strings.h>

#include "core/base/file.h"
#include "core/base/hash.h"

#define ATTEMPT_MARK "_attempt"
#define SAFE_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
/* Leaves room, within the 255 bytes of a file name, for a hash, an attempt and ".replaced". */
#define MAX_ID_BYTES 180

static const char *const reserved_names[] = {
    "combined",   "compare",           "diff",       "driver",      "index.html",
    "profile.db", STATUS_TABLE ".csv", RUNTIME_FILE, MANIFEST_FILE,
};

size_t folder_reserved_prefix(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(reserved_names); i++) {
        size_t len = strlen(reserved_names[i]);

        if (strncasecmp(name, reserved_names[i], len) == 0)
            return len;
    }
    return 0;
}

size_t folder_name_split(const char *name, int64_t *attempt)
{
    const char *mark = strrchr(name, '_');

    if (!text_starts_with(mark, ATTEMPT_MARK) ||
        !str_to_int(str_of(mark + strlen(ATTEMPT_MARK)), attempt))
        return 0;
    return (size_t)(mark - name);
}

static bool is_usable_as_name(const char *id)
{
    size_t len = strlen(id);
    int64_t attempt;

    return len > 0 && len <= MAX_ID_BYTES && strspn(id, SAFE_BYTES) == len && id[0] != '.' &&
           id[0] != '-' && folder_reserved_prefix(id) != len && !folder_name_split(id, &attempt);
}

char *folder_name(const char *app_id, int64_t attempt, bool is_highest_attempt)
{
    struct buf name = {0};

    if (is_usable_as_name(app_id)) {
        buf_add_text(&name, app_id);
    } else {
        /* No usable id has a '~', and the hash tells apart the ids that read alike. */
        for (const char *at = app_id; *at && name.len < MAX_ID_BYTES; at++) {
            bool safe = strchr(SAFE_BYTES, *at) && (at > app_id || !strchr(".-", *at));

            buf_add(&name, safe ? at : "_", 1);
        }
        buf_printf(&name, "%s~%016" PRIx64, name.len ? "" : "_", hash_str(str_of(app_id)));
    }
    if (!is_highest_attempt)
        buf_printf(&name, ATTEMPT_MARK "%" PRId64, attempt);
    return buf_detach(&name);
}

int summary_compare_contents(const struct summary *a, const struct summary *b)
{
    int order = COMPARE(b->has_end == 1, a->has_end == 1);

    return order ? order : COMPARE(b->events, a->events);
}

int summary_compare_copies(const struct summary *a, const struct summary *b)
{
    int order = summary_compare_contents(a, b);

    return order ? order : strcmp(a->log_address, b->log_address);
}

int folder_list_add(struct folder_list *list, const char *path, struct err *err)
{
    /* Copied, not interned: a path need not be UTF-8. */
    struct app_folder folder = {.path = arena_text(&list->texts.arena, str_of(path))};

    if (summary_read(path, &list->texts, &folder.summary, err) < 0)
        return -1;
    VEC_PUSH(list->folders, folder);
    return 0;
}

#define KEEP_INT(cell)
#define KEEP_BOOL(cell)
#define KEEP_DECIMAL(cell)
#define KEEP_TEXT(cell) (cell) = intern(&list->texts, str_of(cell));
#define KEEP_CELL(type, field, name, unit, meaning) KEEP_##type(copy.summary.field)

void folder_list_add_copy(struct folder_list *list, const struct app_folder *folder)
{
    struct app_folder copy = {arena_text(&list->texts.arena, str_of(folder->path)),
                              folder->summary};

    SUMMARY_COLUMNS(KEEP_CELL)
    VEC_PUSH(list->folders, copy);
}

bool folder_holds(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    bool exists = path_exists(path);

    free(path);
    return exists;
}

int folder_list_scan(struct folder_list *list, const char *profile_directory, struct err *err)
{
    name_list names = {0};
    int rc = directory_list(profile_directory, &names, err);

    VEC_EACH (name, names) {
        if (rc < 0 || (*name)[0] == '.')
            continue;

        char *path = path_join(profile_directory, *name);

        if (folder_list_add(list, path, err) < 0 && folder_holds(path, SUMMARY_FILE))
            rc = -1;
        free(path);
    }
    name_list_release(&names);
    return rc;
}

static int compare_attempts(const struct summary *a, const struct summary *b)
{
    int order = strcmp(a->id, b->id);

    return order ? order : COMPARE(a->attempt, b->attempt);
}

static int compare_best_copy_first(const void *left, const void *right)
{
    const struct app_folder *a = left, *b = right;
    int order = compare_attempts(&a->summary, &b->summary);

    if (!order)
        order = summary_compare_copies(&a->summary, &b->summary);
    return order ? order : strcmp(a->path, b->path);
}

static int compare_start_times(const void *left, const void *right)
{
    const struct app_folder *a = left, *b = right;
    int order = COMPARE(a->summary.start_ms, b->summary.start_ms);

    return order ? order : compare_attempts(&a->summary, &b->summary);
}

void folder_list_settle(struct folder_list *list)
{
    size_t kept = 0;

    VEC_SORT(list->folders, compare_best_copy_first);
    VEC_EACH (folder, list->folders)
        if (!kept || compare_attempts(&list->folders.items[kept - 1].summary, &folder->summary))
            list->folders.items[kept++] = *folder;
    list->folders.len = kept;
    VEC_SORT(list->folders, compare_start_times);
}

void folder_list_release(struct folder_list *list)
{
    VEC_RELEASE(list->folders);
    intern_release(&list->texts);
}
