#include "core/advice/replay/critical_path.h"

#include "core/advice/replay/replay.h"

/* The path is found from its end. */
struct walk {
    const struct script *script;
    path_list parts;
    struct path_part stage; /* the ids of the stage that was passed last */
    int64_t played_ms;      /* where the parts so far begin, in the replay */
};

static int64_t epoch_ms(const struct walk *walk, double ms)
{
    return number_round((double)walk->script->app->start_ms + ms);
}

/* Adds the part that begins at `played_ms` in the replay. */
static void add_part(struct walk *walk, const char *kind, double played_ms,
                     double recorded_begin_ms, double recorded_end_ms)
{
    struct path_part part = walk->stage;

    part.kind = kind;
    part.start_ms = epoch_ms(walk, recorded_begin_ms);
    part.end_ms = epoch_ms(walk, recorded_end_ms);
    part.shortest_ms = elapsed(number_round(played_ms), walk->played_ms);
    walk->played_ms = number_round(played_ms);
    if (part.shortest_ms > 0)
        VEC_PUSH(walk->parts, part);
}

static void add_driver(struct walk *walk, double played_ms, double recorded_end_ms)
{
    add_part(walk, "driver", played_ms, recorded_end_ms - ((double)walk->played_ms - played_ms),
             recorded_end_ms);
}

static void add_stage(struct walk *walk, const struct step *step, const struct played_step *played)
{
    double waited_ms =
        played->starved_ms + (step->work->lacked_executors ? step->work->opening_ms : 0);
    double supplied_ms = MIN(step->recorded_begin_ms + waited_ms, step->recorded_end_ms);

    walk->stage = (struct path_part){.stage_id = step->work->attempt->stage->id,
                                     .attempt = step->work->attempt->number,
                                     .job_id = step->job ? step->job->id : NO_VALUE,
                                     .sql_id = step->job ? step->job->sql_id : NO_VALUE};
    add_part(walk, "stage", played->begin_ms + waited_ms, supplied_ms, step->recorded_end_ms);
    add_part(walk, "executors", played->begin_ms, step->recorded_begin_ms, supplied_ms);
}

path_list critical_path_of(const struct script *script, const struct played_step *played)
{
    struct walk walk = {script, .stage = {NULL, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE, 0, 0, 0},
                        .played_ms = number_round(played[STEP_APP_END].end_ms)};
    double recorded_ms = script->steps.items[STEP_APP_END].recorded_end_ms;

    for (size_t at = STEP_APP_END; at != STEP_APP_START; at = played[at].cause) {
        const struct step *step = &script->steps.items[at];

        if (!step->work)
            continue;
        add_driver(&walk, played[at].end_ms, recorded_ms);
        add_stage(&walk, step, &played[at]);
        recorded_ms = step->recorded_begin_ms;
    }
    add_driver(&walk, 0, recorded_ms);
    for (size_t i = 0; i < walk.parts.len / 2; i++) {
        struct path_part early = walk.parts.items[walk.parts.len - 1 - i];

        walk.parts.items[walk.parts.len - 1 - i] = walk.parts.items[i];
        walk.parts.items[i] = early;
    }
    return walk.parts;
}
