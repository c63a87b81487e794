/* Why a job changed: diff's cause, by a vote among a few pairs of runs from before and after. */
#include <math.h>

#include "core/base/human.h"
#include "core/fleet/diff/rows.h"
#include "core/fleet/trends/parts.h"

#define MAX_PAIRS 3
#define MAX_CANDIDATES 60
#define MAX_SETTINGS 4

static int find_folder(struct store *store, const struct trend_run *run, struct folder_list *list,
                       struct err *err)
{
    if (!run->is.folder)
        return 0;
    return store_find_folder(store, (struct run_key){run->is.id, run->is.attempt, run->is.start_ms},
                             list, err);
}

/* 1 if both have whole folders, which are then the two of `list`. */
static int find_pair(struct store *store, const struct trend_run *base,
                     const struct trend_run *shown, struct folder_list *list, struct err *err)
{
    int rc = find_folder(store, base, list, err);

    return rc > 0 ? find_folder(store, shown, list, err) : rc;
}

/* The most ordinary run from before, on a day like that of `shown`, lest Monday's larger input be
 * taken for the cause. */
static const struct point *partner_of(const struct fit *fit, struct change change,
                                      const struct point *shown)
{
    size_t first =
        MAX(change.first_before, change.first_after - MIN(change.first_after, MAX_CANDIDATES));
    const struct point *best = NULL;
    double least = INFINITY;

    for (const struct point *point = &fit->points.items[first];
         point < &fit->points.items[change.first_after]; point++) {
        double distance = fabs(point->rhythm - shown->rhythm) + fabs(point->flat - point->level) +
                          point->run->cluster_excess;

        if (point->run->is.folder && distance <= least) {
            least = distance;
            best = point;
        }
    }
    return best;
}

struct opinion {
    const struct trend_run *base, *shown;
    enum cause cause;
    struct buf evidence;
};

static int ask_diff(struct store *store, struct opinion *opinion, struct err *err)
{
    struct folder_list pair = {0};
    int rc = find_pair(store, opinion->base, opinion->shown, &pair, err);

    if (rc > 0 && diff_explain(&pair.folders.items[0], &pair.folders.items[1], &opinion->cause,
                               &opinion->evidence, err) < 0)
        rc = -1;
    folder_list_release(&pair);
    return rc;
}

/* The cause that most pairs give, or on a tie the latest pair's. One pair in three is too few. */
static const struct opinion *prevailing(const struct opinion *opinions, size_t count)
{
    size_t votes[NCAUSES] = {0};
    const struct opinion *best = opinions;

    for (size_t i = 0; i < count; i++)
        votes[opinions[i].cause]++;
    for (size_t i = 1; i < count; i++)
        if (votes[opinions[i].cause] > votes[best->cause] ||
            (votes[opinions[i].cause] == votes[best->cause] && best->cause == CAUSE_UNKNOWN))
            best = &opinions[i];
    return best;
}

static int add_cause(const struct trial *trial, struct change change, struct alert *alert,
                     struct buf *evidence, struct err *err)
{
    const struct fit *fit = trial->fit;
    struct opinion opinions[MAX_PAIRS] = {0};
    size_t count = 0;
    int rc = 0;

    for (size_t i = fit->points.len; rc >= 0 && count < MAX_PAIRS && i-- > change.first_shown;) {
        const struct point *shown = &fit->points.items[i], *base = partner_of(fit, change, shown);

        if (!base)
            break;
        opinions[count].base = base->run;
        opinions[count].shown = shown->run;
        rc = ask_diff(trial->trends->store, &opinions[count], err);
        count += rc > 0;
    }

    const struct opinion *opinion = count ? prevailing(opinions, count) : NULL;

    alert->row.cause = cause_name(opinion ? opinion->cause : CAUSE_UNKNOWN);
    if (opinion) {
        alert->base = opinion->base;
        alert->shown = opinion->shown;
        buf_printf(evidence, " %.*s.", (int)opinion->evidence.len, opinion->evidence.data);
    } else {
        buf_add_text(
            evidence,
            " The runs from before no longer have their folders, so the cause is not known.");
    }
    for (size_t i = 0; i < MAX_PAIRS; i++)
        buf_release(&opinions[i].evidence);
    return MIN(rc, 0);
}

static void add_cores(const struct fit *fit, struct change change, struct alert *alert,
                      struct buf *evidence)
{
    alert->base = fit->points.items[change.first_after - 1].run;
    if (alert->base->is.peak_cores != alert->shown->is.peak_cores)
        buf_printf(evidence, " Its cores went from %s to %s, and its time from %s to %s.",
                   human_count(alert->base->is.peak_cores).text,
                   human_count(alert->shown->is.peak_cores).text,
                   human_duration(alert->base->is.duration_ms).text,
                   human_duration(alert->shown->is.duration_ms).text);
}

static int add_settings(const struct trial *trial, struct change change, struct buf *evidence,
                        struct err *err)
{
    const struct point *after = &trial->fit->points.items[change.first_after];
    struct config_changes changes = {0};
    struct folder_list pair = {0};
    int rc = find_pair(trial->trends->store, after[-1].run, after->run, &pair, err);

    if (rc > 0)
        rc = config_changes_find(&changes, &pair.folders.items[0], &pair.folders.items[1], err);
    config_changes_rank(&changes);
    for (size_t i = 0; i < MIN(changes.all.len, MAX_SETTINGS); i++) {
        buf_add_text(evidence, i ? "; " : " Changed at that point: ");
        config_change_describe(evidence, &changes.all.items[i]);
    }
    if (changes.all.len > MAX_SETTINGS)
        buf_printf(evidence, "; and %zu more", changes.all.len - MAX_SETTINGS);
    if (changes.all.len)
        buf_add_char(evidence, '.');
    config_changes_release(&changes);
    folder_list_release(&pair);
    return rc;
}

int explain_change(const struct trial *trial, struct change change, struct alert *alert,
                   struct buf *evidence, struct err *err)
{
    if (alert->kind == ALERT_COSTLIER)
        add_cores(trial->fit, change, alert, evidence);
    else if (add_cause(trial, change, alert, evidence, err) < 0)
        return -1;
    return add_settings(trial, change, evidence, err);
}
