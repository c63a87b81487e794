/* Strings the runs of one output into jobs. From the oldest on, a run either continues a job of a
 * like name or starts one. Jobs that share a name give themselves away by taking turns. */
#include "core/base/arena.h"
#include "core/base/hash.h"
#include "scheduler/merge/diff/runs.h"

struct job {
    const struct job_run *latest, *previous;
    struct job *older; /* the job of the same name family that started before it */
    bool has_same_work;
};

struct history {
    struct arena arena;
    struct id_map last_by_name, last_by_work; /* to the last run of all that has the key */
    struct id_map job_by_name, job_by_work;   /* to the job whose latest run had the key */
    struct id_map newest_job_by_family;
};

static int64_t name_key(const struct job_run *run)
{
    return (int64_t)hash_combine(run->name, run->work);
}

static int64_t work_key(const struct job_run *run)
{
    return (int64_t)hash_combine(run->job_name, run->work);
}

static bool comes_after(const struct id_map *last_runs, int64_t key, const struct job_run *run)
{
    return (const struct job_run *)id_map_get(last_runs, key) > run;
}

/* export-1001 and export-1002 are two jobs if export-1001 runs again. */
static bool awaits_own_name(const struct history *history, const struct job *job,
                            const struct job_run *run)
{
    return job->latest->name != run->name &&
           comes_after(&history->last_by_name, (int64_t)job->latest->name, run);
}

static struct job *job_with_same_work(const struct history *history, const struct job_run *run)
{
    struct job *job = id_map_get(&history->job_by_name, name_key(run));

    if (job && name_key(job->latest) == name_key(run))
        return job;
    job = id_map_get(&history->job_by_work, work_key(run));
    if (job && work_key(job->latest) == work_key(run) && !awaits_own_name(history, job, run))
        return job;
    return NULL;
}

static struct job *job_with_like_work(const struct history *history, const struct job_run *run)
{
    struct job *job = id_map_get(&history->newest_job_by_family, (int64_t)run->name_family);
    struct job *best = NULL;
    double best_likeness = LIKELY_SAME_JOB;

    for (size_t tries = 0; job && tries < MAX_RUN_CANDIDATES; tries++, job = job->older) {
        double likeness = runs_likeness(job->latest, run);

        if (likeness > best_likeness && !awaits_own_name(history, job, run)) {
            best_likeness = likeness;
            best = job;
        }
    }
    return best;
}

/* The one job of that name, if its old work never comes back: it was rewritten. */
static struct job *job_with_same_name(const struct history *history, const struct job_run *run)
{
    struct job *job = id_map_get(&history->newest_job_by_family, (int64_t)run->name_family);
    struct job *only = NULL;

    for (size_t tries = 0; job && tries < MAX_RUN_CANDIDATES; tries++, job = job->older) {
        if (job->latest->job_name != run->job_name || awaits_own_name(history, job, run))
            continue;
        if (only)
            return NULL;
        only = job;
    }
    if (run->has_default_name ||
        (only && comes_after(&history->last_by_work, work_key(only->latest), run)))
        return NULL;
    return only;
}

static struct job *start_job(struct history *history, const struct job_run *run)
{
    struct job *job = ARENA_NEW(&history->arena, struct job, 1);

    job->older = id_map_get(&history->newest_job_by_family, (int64_t)run->name_family);
    id_map_put(&history->newest_job_by_family, (int64_t)run->name_family, job);
    return job;
}

static struct job *add_run(struct history *history, const struct job_run *run)
{
    struct job *job = job_with_same_work(history, run);
    bool has_same_work;

    if (!job)
        job = job_with_like_work(history, run);
    has_same_work = job != NULL;
    if (!job)
        job = job_with_same_name(history, run);
    if (!job)
        job = start_job(history, run);
    job->previous = job->latest;
    job->latest = run;
    job->has_same_work = has_same_work;
    id_map_put(&history->job_by_name, name_key(run), job);
    id_map_put(&history->job_by_work, work_key(run), job);
    return job;
}

static struct run_pair pair_of(const struct job *job)
{
    if (!job->previous)
        return (struct run_pair){.current = job->latest->folder};
    return (struct run_pair){job->previous->folder, job->latest->folder,
                             job->has_same_work ? MATCH_NAME_AND_PLANS : MATCH_NAME};
}

void runs_pair_latest(run_pair_list *pairs, const run_list *runs)
{
    struct job **job_of_run = xcalloc(runs->len, sizeof(struct job *));
    struct history history = {0};

    for (size_t i = 0; i < runs->len; i++) {
        struct job_run *run = &runs->items[i];

        if (!run->is_last_attempt)
            continue;
        id_map_put(&history.last_by_name, (int64_t)run->name, run);
        id_map_put(&history.last_by_work, work_key(run), run);
    }
    for (size_t i = 0; i < runs->len; i++)
        if (runs->items[i].is_last_attempt)
            job_of_run[i] = add_run(&history, &runs->items[i]);
    for (size_t i = 0; i < runs->len; i++)
        if (job_of_run[i] && job_of_run[i]->latest == &runs->items[i])
            VEC_PUSH(*pairs, pair_of(job_of_run[i]));
    free((void *)job_of_run);
    arena_release(&history.arena);
    id_map_release(&history.last_by_name);
    id_map_release(&history.last_by_work);
    id_map_release(&history.job_by_name);
    id_map_release(&history.job_by_work);
    id_map_release(&history.newest_job_by_family);
}
