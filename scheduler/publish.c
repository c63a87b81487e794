#include "scheduler/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "core/base/file.h"

/* One folder name, and what has it. */
struct place {
    struct app_folder folder;
    bool is_taken;
    bool is_of_this_run;
    const char *read_error; /* why it is not known what has the name, or NULL */
};

/* A folder with a missing or damaged summary is as good as absent, and will be replaced. One that
 * cannot be read just now may be the only copy of another attempt. */
static void look_into(struct publisher *publisher, struct place *place, const char *app_id)
{
    struct app_folder *folder = &place->folder;
    struct err err;

    if (summary_read(folder->path, &publisher->texts, &folder->summary, &err) == 0)
        place->is_taken = text_equal(folder->summary.id, app_id);
    else if (errno != ENOENT && errno != ENOTDIR && errno != EINVAL)
        place->read_error = intern(&publisher->texts, str_of(err.message));
}

static struct place *place_named(struct publisher *publisher, const char *app_id, int64_t attempt,
                                 bool is_highest_attempt)
{
    char *name = folder_name(app_id, attempt, is_highest_attempt);
    struct place *place = text_map_get(&publisher->places, str_of(name));

    if (!place) {
        struct arena *arena = &publisher->texts.arena;

        place = ARENA_NEW(arena, struct place, 1);
        place->folder.path = arena_printf(arena, "%s/%s", publisher->directory, name);
        look_into(publisher, place, app_id);
        text_map_put(&publisher->places, str_of(path_base_name(place->folder.path)), place);
    }
    free(name);
    return place;
}

/* Where the attempt belongs. A lower attempt may still be there. */
static struct place *place_for(struct publisher *publisher, const char *app_id, int64_t attempt)
{
    struct place *top = place_named(publisher, app_id, attempt, true);

    return top->is_taken && top->folder.summary.attempt > attempt
               ? place_named(publisher, app_id, attempt, false)
               : top;
}

static bool holds(const struct place *place, int64_t attempt)
{
    return place->is_taken && place->folder.summary.attempt == attempt;
}

static bool would_yield(const struct place *place, const struct summary *offered)
{
    const struct summary *held = &place->folder.summary;

    if (!holds(place, offered->attempt) || text_equal(held->log_address, offered->log_address))
        return true;
    return place->is_of_this_run ? summary_compare_copies(offered, held) < 0
                                 : summary_compare_contents(offered, held) <= 0;
}

const struct app_folder *publisher_find(struct publisher *publisher, const char *app_id,
                                        int64_t attempt)
{
    const struct place *place = place_for(publisher, app_id, attempt);

    return holds(place, attempt) ? &place->folder : NULL;
}

bool publisher_wants(struct publisher *publisher, const struct summary *summary)
{
    return would_yield(place_for(publisher, summary->id, summary->attempt), summary);
}

static int move_to(struct place *place, const char *source, const struct summary *summary,
                   bool is_of_this_run, struct err *err)
{
    const char *path = place->folder.path;
    /* Unlike directory_publish, this leaves the old folder at `source` instead of removing it. */
    bool is_exchanged =
        place->is_taken && renameat2(AT_FDCWD, source, AT_FDCWD, path, RENAME_EXCHANGE) == 0;

    if (!is_exchanged && directory_publish(source, path, err) < 0)
        return -1;
    place->folder.summary = *summary;
    place->is_taken = true;
    place->is_of_this_run = is_of_this_run;
    return 0;
}

int publisher_offer(struct publisher *publisher, const struct summary *summary, const char *staged,
                    struct err *err)
{
    struct place *place = place_for(publisher, summary->id, summary->attempt);
    const struct summary *held = &place->folder.summary;

    if (place->read_error)
        return err_set(err, "%s", place->read_error);
    if (!would_yield(place, summary))
        return 0;
    if (place->is_taken && held->attempt < summary->attempt) {
        struct place *aside = place_named(publisher, held->id, held->attempt, false);

        aside->is_taken = false; /* whatever is there must not end up under the highest's name */
        if (move_to(aside, place->folder.path, held, place->is_of_this_run, err) < 0)
            return -1;
        place->is_taken = false;
    }
    return move_to(place, staged, summary, true, err);
}

void publisher_confirm(struct publisher *publisher, const struct app_folder *folder)
{
    place_for(publisher, folder->summary.id, folder->summary.attempt)->is_of_this_run = true;
}

void publisher_release(struct publisher *publisher)
{
    text_map_release(&publisher->places);
    intern_release(&publisher->texts);
}
