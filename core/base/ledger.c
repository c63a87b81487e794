#include "core/base/ledger.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "core/base/arena.h"
#include "core/base/file.h"
#include "core/base/map.h"

static struct {
    const char *folder; /* NULL when closed */
    int fd;
    pthread_mutex_t lock; /* of what follows */
    ledger_entries entries;
    struct text_map by_name;
    struct arena arena;
} ledger = {.lock = PTHREAD_MUTEX_INITIALIZER};

int ledger_open(const char *folder, struct err *err)
{
    if (directory_make(folder, err) < 0)
        return -1;
    ledger.fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (ledger.fd < 0)
        return err_errno(err, "cannot open '%s'", folder);
    ledger.folder = folder;
    return 0;
}

void ledger_close(void)
{
    if (ledger.folder)
        close(ledger.fd);
    ledger.folder = NULL;
    text_map_release(&ledger.by_name);
    arena_release(&ledger.arena);
    VEC_RELEASE(ledger.entries);
}

static int rank_of(char byte)
{
    return byte == '/' ? 1 : 2 * (unsigned char)byte;
}

static int compare_as_walked(const void *left, const void *right)
{
    const char *a = (*(struct ledger_entry *const *)left)->name;
    const char *b = (*(struct ledger_entry *const *)right)->name;

    for (; *a && *a == *b; a++)
        b++;
    return COMPARE(rank_of(*a), rank_of(*b));
}

const ledger_entries *ledger_entries_of(const char *folder)
{
    if (!text_equal(folder, ledger.folder))
        return NULL;
    VEC_SORT(ledger.entries, compare_as_walked);
    return &ledger.entries;
}

/* NULL if the path is not below the folder. */
static const char *name_in_folder(const char *path)
{
    if (!ledger.folder || !text_starts_with(path, ledger.folder))
        return NULL;
    path += strlen(ledger.folder);
    return *path == '/' ? path + 1 : NULL;
}

int ledger_create(const char *path, int flags)
{
    const char *name = name_in_folder(path);

    return name ? openat(ledger.fd, name, flags, 0666) : open(path, flags, 0666);
}

void ledger_note(const char *path, int64_t size)
{
    const char *name = name_in_folder(path);

    if (!name)
        return;
    pthread_mutex_lock(&ledger.lock);

    struct ledger_entry *entry = text_map_get(&ledger.by_name, str_of(name));

    if (!entry) {
        entry = ARENA_NEW(&ledger.arena, struct ledger_entry, 1);
        entry->name = arena_text(&ledger.arena, str_of(name));
        text_map_put(&ledger.by_name, str_of(entry->name), entry);
        VEC_PUSH(ledger.entries, entry);
    }
    entry->size = size;
    pthread_mutex_unlock(&ledger.lock);
}
