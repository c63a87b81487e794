#include "scheduler/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/outfile.h"
#include "core/table/row_json.h"

TABLE_DEFINE(manifest_table, manifest_entry, MANIFEST_COLUMNS, .name = "manifest");

struct manifest_slot {
    struct manifest_entry entry;
    bool is_forgotten;
};

static struct manifest_slot *slot_of(const struct manifest *manifest, const char *address)
{
    return text_map_get(&manifest->by_address, str_of(address));
}

static void put(struct manifest *manifest, const struct manifest_entry *entry)
{
    struct manifest_slot *slot = slot_of(manifest, entry->log_address);

    if (!slot) {
        slot = ARENA_NEW(&manifest->texts.arena, struct manifest_slot, 1);
        text_map_put(&manifest->by_address, str_of(entry->log_address), slot);
        VEC_PUSH(manifest->slots, slot);
    }
    *slot = (struct manifest_slot){.entry = *entry};
}

static void add_line(struct buf *out, const struct manifest_entry *entry)
{
    json_t *object = row_to_json(&manifest_table, entry);

    json_add_to_buf(out, object, JSON_COMPACT);
    buf_add_char(out, '\n');
    json_decref(object);
}

/* False if the line is not as manifest_save() would have written it here. */
static bool read_line(struct manifest *manifest, struct str line)
{
    json_t *object = json_loadb(line.at, line.len, 0, NULL);
    struct manifest_entry entry;
    struct err torn;
    bool is_entry = row_from_json(&manifest_table, object, &manifest->texts, &entry, &torn) == 0 &&
                    entry.log_address && (!entry.app_id || entry.attempt != NO_VALUE);
    size_t before = manifest->slots.len;

    json_decref(object);
    if (!is_entry)
        return false;
    put(manifest, &entry);
    return manifest->slots.len > before &&
           (!before ||
            strcmp(manifest->slots.items[before - 1]->entry.log_address, entry.log_address) < 0);
}

int manifest_load(struct manifest *manifest, const char *directory, struct err *err)
{
    char *path = path_join(directory, MANIFEST_FILE);
    struct buf text = {0};
    int rc = file_read(path, &text, err) < 0 && errno != ENOENT ? -1 : 0;
    const char *line = buf_text(&text), *end = line + text.len, *line_end;

    *manifest = (struct manifest){.directory = directory, .journal_fd = -1};
    for (; (line_end = memchr(line, '\n', (size_t)(end - line))); line = line_end + 1)
        manifest->has_changed |= !read_line(manifest, str_between(line, line_end));
    manifest->has_changed |= line < end;
    buf_release(&text);
    free(path);
    return rc;
}

const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *address)
{
    const struct manifest_slot *slot = slot_of(manifest, address);

    return slot && !slot->is_forgotten ? &slot->entry : NULL;
}

void manifest_forget(struct manifest *manifest, const char *address)
{
    struct manifest_slot *slot = slot_of(manifest, address);

    if (slot && !slot->is_forgotten)
        slot->is_forgotten = manifest->has_changed = true;
}

void manifest_retain(struct manifest *manifest,
                     bool (*is_wanted)(void *context, const struct manifest_entry *entry),
                     void *context)
{
    VEC_EACH (slot, manifest->slots)
        if (!is_wanted(context, &(*slot)->entry))
            manifest_forget(manifest, (*slot)->entry.log_address);
}

int manifest_record(struct manifest *manifest, const struct manifest_entry *entry, struct err *err)
{
    char *path = path_join(manifest->directory, MANIFEST_FILE);
    struct buf line = {0};
    int rc = 0;

    put(manifest, entry);
    manifest->has_changed = true;
    add_line(&line, entry);
    if (manifest->journal_fd < 0)
        manifest->journal_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (manifest->journal_fd < 0 || fd_write_all(manifest->journal_fd, line.data, line.len) < 0)
        rc = err_errno(err, "cannot write '%s'", path);
    buf_release(&line);
    free(path);
    return rc;
}

static void close_journal(struct manifest *manifest)
{
    if (manifest->journal_fd >= 0)
        close(manifest->journal_fd);
    manifest->journal_fd = -1;
}

static int compare_slots(const void *left, const void *right)
{
    const struct manifest_slot *const *a = left, *const *b = right;

    return strcmp((*a)->entry.log_address, (*b)->entry.log_address);
}

int manifest_save(struct manifest *manifest, struct err *err)
{
    struct outfile out;

    if (!manifest->has_changed)
        return 0;
    close_journal(manifest);
    VEC_SORT(manifest->slots, compare_slots);
    outfile_init(&out, manifest->directory, MANIFEST_FILE, OUTFILE_ATOMIC);
    VEC_EACH (slot, manifest->slots) {
        if (!(*slot)->is_forgotten)
            add_line(&out.buf, &(*slot)->entry);
        outfile_drain(&out);
    }
    if (outfile_commit(&out, err) < 0)
        return -1;
    manifest->has_changed = false;
    return 0;
}

void manifest_release(struct manifest *manifest)
{
    close_journal(manifest);
    VEC_RELEASE(manifest->slots);
    text_map_release(&manifest->by_address);
    intern_release(&manifest->texts);
}
