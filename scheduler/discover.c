/* Sends each input to the search for its kind, follows lists, and drops repeats. */
#include "scheduler/discover.h"

#include <sys/stat.h>

#include "core/base/arena.h"
#include "core/base/map.h"
#include "core/input/limits.h"
#include "scheduler/discover/list.h"
#include "scheduler/discover/local.h"
#include "scheduler/discover/remote.h"

struct collector {
    const struct discovery *how;
    log_list *logs;
    struct text_map places; /* a log's address, to its index in `logs` */
    struct text_map lists;  /* those already read, by real path */
    struct arena arena;
};

static int compare_addresses(const void *left, const void *right)
{
    const struct log *a = left;
    const struct log *b = right;
    int order = strcmp(a->address, b->address);

    if (order || !a->parts.len || !b->parts.len)
        return order;
    return COMPARE(a->parts.items[0].zip_offset, b->parts.items[0].zip_offset);
}

static void collect(struct collector *collector, log_list *found)
{
    VEC_SORT(*found, compare_addresses);
    VEC_EACH (log, *found) {
        size_t *index = text_map_get(&collector->places, str_of(log->address));

        if (index) {
            struct log *known = &collector->logs->items[*index];

            known->named |= log->named;
            if (log->parts.len > known->parts.len) { /* a glob had matched only some */
                struct log fewer = *known;

                known->parts = log->parts;
                known->remark = log->remark;
                known->problem = NULL;
                *log = (struct log){log->address, fewer.parts, .remark = fewer.remark,
                                    .problem = fewer.problem};
            }
            log_release(log);
            continue;
        }
        index = arena_copy(&collector->arena, &collector->logs->len, sizeof *index);
        text_map_put(&collector->places, str_of(log->address), index);
        VEC_PUSH(*collector->logs, *log);
    }
    VEC_RELEASE(*found);
}

static void add_input(struct collector *collector, const char *input, int list_depth);

/* False if the file is an event log. */
static bool follow_list(struct collector *collector, struct search *search, const char *path,
                        int depth)
{
    name_list entries = {0};
    struct err err;
    struct stream *stored = stream_of_file(path, 0, &err);
    int rc = stored ? list_read(stored, &entries, &err) : -1;

    if (rc > 0 && !entries.len)
        rc = err_set(&err, "it names no log");
    if (rc > 0 && depth == LIST_DEPTH_LIMIT)
        rc = err_set(&err, "it is past the limit of %d lists within lists", LIST_DEPTH_LIMIT);
    if (rc < 0)
        search_fail(search, arena_printf(&collector->arena, "file:%s", path),
                    "cannot read the list: %s", err.message);
    if (rc > 0) {
        char *key = arena_text(&collector->arena, str_of(path));

        text_map_put(&collector->lists, str_of(key), key);
        VEC_EACH (entry, entries) {
            char *input = list_resolve(*entry, path);

            add_input(collector, input, depth + 1);
            free(input);
        }
    }
    name_list_release(&entries);
    return rc != 0;
}

/* False if `path` is no list. One that was read before, perhaps as its own entry, adds nothing. */
static bool add_list(struct collector *collector, struct search *search, const char *path,
                     int depth)
{
    struct stat status;

    if (!name_has_suffix(path, ".txt") || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;

    char *real_path = realpath(path, NULL);
    bool is_list = real_path && (text_map_get(&collector->lists, str_of(real_path)) ||
                                 follow_list(collector, search, real_path, depth));

    free(real_path);
    return is_list;
}

static void add_input(struct collector *collector, const char *input, int list_depth)
{
    struct search search = {.how = collector->how};
    char *path = local_path(input);

    if (!path)
        remote_search(&search, input);
    else if (!add_list(collector, &search, path, list_depth))
        local_search(&search, path);
    collect(collector, &search.logs);
    free(path);
}

void discover_logs(const struct discovery *how, char *const *inputs, size_t ninputs, log_list *logs)
{
    struct collector collector = {.how = how, .logs = logs};

    for (size_t i = 0; i < ninputs; i++)
        add_input(&collector, inputs[i], 0);
    text_map_release(&collector.places);
    text_map_release(&collector.lists);
    arena_release(&collector.arena);
}
