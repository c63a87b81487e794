#include "core/fleet/trends/series.h"

#include <math.h>

#include "core/fleet/trends/median.h"
#include "core/fleet/trends/thresholds.h"

/* The window reaches back this far, within these numbers of runs. */
#define WINDOW_MS (120 * DAY_MS)
#define MIN_WINDOW_RUNS 30
#define MAX_WINDOW_RUNS 1000

/* Other jobs vote on the cluster's state: this many, from as near in time as they can be found. */
#define VOTERS 15
#define VOTING_REACH_MS (12 * HOUR_MS)
#define MAX_VOTING_STEPS 200
/* What lasts longer is the new normal, and each job that it slowed gets its own alert. */
#define LONGEST_SPELL_MS (3 * DAY_MS)

/* Databricks logs no end, so there an unfinished run is as whole as they come. */
static const char *outcome_of_whole_runs(const struct job_history *job)
{
    size_t nunfinished = 0;

    for (size_t i = 0; i < job->nruns; i++)
        nunfinished += text_equal(job->runs[i].is.outcome, FACT_UNFINISHED);
    return 2 * nunfinished > job->nruns ? FACT_UNFINISHED : FACT_SUCCEEDED;
}

static int64_t measure_of(const struct trend_run *run, enum measure measure)
{
    return measure == MEASURE_DURATION ? run->is.duration_ms
           : run->is.log_gaps          ? NO_VALUE
                                       : run->is.core_ms_held;
}

bool series_fit(struct fit *fit, const struct job_history *job, enum measure measure)
{
    const char *whole = outcome_of_whole_runs(job);
    const struct trend_run *latest = latest_run(job);
    size_t first = job->nruns - MIN(job->nruns, MAX_WINDOW_RUNS);

    while (job->nruns - first > MIN_WINDOW_RUNS &&
           job->runs[first].is.start_ms < latest->is.start_ms - WINDOW_MS)
        first++;
    fit->points.len = 0;
    for (struct trend_run *run = job->runs + first; run <= latest; run++) {
        bool is_whole =
            text_equal(run->is.outcome, whole) || text_equal(run->is.outcome, FACT_SUCCEEDED);

        if (is_whole && measure_of(run, measure) > 0 && !text_equal(run->is.kind, FACT_STREAM))
            VEC_PUSH(fit->points, (struct point){.run = run,
                                                 .value = log((double)measure_of(run, measure)) -
                                                          run->cluster_excess});
    }
    if (fit->points.len < TREND_MIN_RUNS)
        return false;
    fit_make(fit);
    return true;
}

struct witness {
    struct trend_run *run;
    /* Over its level, or over the level of some days ago, since a spell can make a level too. */
    double excess;
};

typedef VEC(struct witness) witness_list;

static void add_witnesses(witness_list *witnesses, const struct fit *fit)
{
    const struct point *before = fit->points.items;

    VEC_EACH (point, fit->points) {
        while (before < point &&
               before[1].run->is.start_ms < point->run->is.start_ms - LONGEST_SPELL_MS)
            before++;
        VEC_PUSH(*witnesses,
                 (struct witness){point->run, point->flat - fmin(before->level, point->level)});
    }
}

static int compare_times(const void *left, const void *right)
{
    const struct witness *a = left, *b = right;
    int order = COMPARE(a->run->is.start_ms, b->run->is.start_ms);

    return order ? order : COMPARE(a->run, b->run);
}

/* One vote a job. The first of `jobs` is the one that is voted on. */
struct ballot {
    const char *jobs[VOTERS + 1];
    double votes[VOTERS];
    size_t nvotes, nslow;
};

/* Asks the jobs that started next in one direction. */
static void add_votes(struct ballot *ballot, const witness_list *all, const struct witness *own,
                      ptrdiff_t direction)
{
    ptrdiff_t room = direction < 0 ? own - all->items : all->items + all->len - 1 - own;

    for (ptrdiff_t step = 1; step <= MIN(room, MAX_VOTING_STEPS) && ballot->nvotes < VOTERS;
         step++) {
        const struct witness *other = own + direction * step;
        size_t seen = 0;

        if (llabs(other->run->is.start_ms - own->run->is.start_ms) > VOTING_REACH_MS)
            break;
        while (seen <= ballot->nvotes && ballot->jobs[seen] != other->run->is.job)
            seen++;
        if (seen <= ballot->nvotes)
            continue;
        ballot->votes[ballot->nvotes] = other->excess;
        ballot->nslow += other->excess >= log(SLOW_CLUSTER_RATIO);
        ballot->jobs[++ballot->nvotes] = other->run->is.job;
    }
}

static bool has_quorum(const struct ballot *ballot)
{
    return ballot->nvotes + 1 >= SLOW_CLUSTER_JOBS;
}

/* How slow the voters were; 0 unless most were. */
static double result_of(struct ballot *ballot)
{
    return has_quorum(ballot) && 3 * ballot->nslow >= 2 * ballot->nvotes
               ? median_of(ballot->votes, ballot->nvotes)
               : 0;
}

/* Each side votes apart, so that a spell's first and last runs are seen to be in it. On a cluster
 * so small that neither has enough jobs, they vote together. */
static double vote(const witness_list *all, const struct witness *own)
{
    struct ballot before = {.jobs = {own->run->is.job}}, after = before;

    add_votes(&before, all, own, -1);
    add_votes(&after, all, own, 1);
    if (!has_quorum(&before) && !has_quorum(&after))
        add_votes(&before, all, own, 1);
    return fmax(result_of(&before), result_of(&after));
}

static void extend_spells(spell_list *spells, int64_t time_ms, double excess)
{
    struct slow_spell *last = spells->len ? &spells->items[spells->len - 1] : NULL;

    if (!last || time_ms - last->end_ms > VOTING_REACH_MS) {
        last = VEC_ADD(*spells);
        *last = (struct slow_spell){.start_ms = time_ms};
    }
    last->end_ms = time_ms;
    last->ratio += (exp(excess) - last->ratio) / (double)++last->nruns;
}

void series_find_slow_spells(struct fleet_history *fleet, spell_list *spells)
{
    witness_list witnesses = {0};
    struct fit fit = {0};

    VEC_EACH (job, fleet->jobs)
        if (series_fit(&fit, job, MEASURE_DURATION))
            add_witnesses(&witnesses, &fit);
    VEC_SORT(witnesses, compare_times);
    VEC_EACH (witness, witnesses) {
        if (witness->excess <= 0)
            continue;

        double excess = vote(&witnesses, witness);

        witness->run->cluster_excess = fmin(excess, witness->excess);
        if (witness->run->cluster_excess >= log(SLOW_CLUSTER_RATIO))
            extend_spells(spells, witness->run->is.start_ms, excess);
    }
    VEC_RELEASE(witnesses);
    fit_release(&fit);
}
