#include "scheduler/merge/combine/ranking.h"

#include <inttypes.h>

#include "core/base/human.h"
#include "core/base/map.h"
#include "scheduler/merge/combine/excerpt.h"
#include "scheduler/merge/combine/fleet.h"

#define MAX_RANKED 10
#define IDLE_COST_FACTOR 10
#define MAX_NAME_CHARACTERS 60
#define MAX_EVIDENCE_CHARACTERS 300

typedef VEC(const struct summary *) app_list;

/* A shell that waits for its user holds cores for hours, and no change to a job would help. A
 * failure comes first among its findings, so its cost has to tell too: far more is at stake than
 * its tasks ever used. */
static bool is_idle_shell(const struct summary *app)
{
    static const char *const idleness[] = {"idle_cores", "driver_gap", "oversized_memory", NULL};

    return app->interactive == 1 && app->top_finding &&
           (text_among(app->top_finding, idleness) ||
            app->core_cost_ms / IDLE_COST_FACTOR > MAX(app->core_ms_used, 0));
}

static int compare_apps(const void *left, const void *right)
{
    const struct summary *a = *(const struct summary *const *)left;
    const struct summary *b = *(const struct summary *const *)right;
    int order = fleet_compare_stakes(a, b);

    return order ? order : COMPARE(a, b);
}

/* The attempts of an application are one thing to fix. Keeps the first of each. */
static void drop_other_attempts(app_list *apps)
{
    struct text_map seen = {0};
    size_t kept = 0;

    VEC_EACH (app, *apps) {
        struct str id = str_of(text_or((*app)->id, ""));

        if (text_map_get(&seen, id))
            continue;
        text_map_put(&seen, id, apps);
        apps->items[kept++] = *app;
    }
    apps->len = kept;
    text_map_release(&seen);
}

static void add_name(struct buf *text, const char *name)
{
    excerpt_add_clipped(text, str_of(name), MAX_NAME_CHARACTERS);
}

/* ID (NAME, USER) */
static void add_app(struct buf *text, const struct summary *app)
{
    add_name(text, app->id);
    if (app->attempt > 1)
        buf_printf(text, " attempt %" PRId64, app->attempt);
    buf_add_text(text, " (");
    add_name(text, app->name);
    if (app->user) {
        buf_add_text(text, ", ");
        add_name(text, app->user);
    }
    buf_add_char(text, ')');
}

static void add_totals(struct buf *text, const struct app_folder *apps, size_t napps)
{
    struct user_row total = fleet_sum_all(apps, napps);

    buf_printf(text, "%zu application%s, %" PRId64 " failed, %" PRId64 " unfinished.", napps,
               napps == 1 ? "" : "s", total.failed_apps, total.unfinished_apps);
    if (total.core_ms_held > 0)
        buf_printf(text, " Core time: %s held, %s used.", human_duration(total.core_ms_held).text,
                   human_duration(value_or(total.core_ms_used, 0)).text);
    buf_add_char(text, '\n');
}

static void add_ranked(struct buf *text, size_t rank, const struct summary *app)
{
    buf_printf(text, "%3zu. ", rank);
    add_app(text, app);
    buf_add_text(text, ": ");
    add_name(text, app->top_finding);
    if (app->core_cost_ms > 0)
        buf_printf(text, ", %s of core time at stake", human_duration(app->core_cost_ms).text);
    if (app->wall_cost_ms > 0)
        buf_printf(text, ", %s elapsed", human_duration(app->wall_cost_ms).text);
    if (app->top_evidence) {
        buf_add_text(text, "\n     ");
        excerpt_add_clipped(text, str_of(app->top_evidence), MAX_EVIDENCE_CHARACTERS);
    }
    buf_add_char(text, '\n');
}

static void add_shells(struct buf *text, const app_list *shells)
{
    int64_t cost_ms = 0;

    VEC_EACH (shell, *shells)
        cost_ms = checked_add(cost_ms, MAX((*shell)->core_cost_ms, 0));
    buf_printf(text, "Idle interactive shells: %zu, with %s of core time at stake, most in ",
               shells->len, human_duration(cost_ms).text);
    add_app(text, shells->items[0]);
    buf_add_text(text, ".\n");
}

void ranking_describe(const struct app_folder *apps, size_t napps, struct buf *text)
{
    app_list jobs = {0}, shells = {0};

    for (size_t i = 0; i < napps; i++) {
        const struct summary *app = &apps[i].summary;

        if (is_idle_shell(app))
            VEC_PUSH(shells, app);
        else if (app->top_finding)
            VEC_PUSH(jobs, app);
    }
    VEC_SORT(jobs, compare_apps);
    drop_other_attempts(&jobs);
    VEC_SORT(shells, compare_apps);

    add_totals(text, apps, napps);
    if (jobs.len)
        buf_printf(text, "Most worth fixing (%zu of %zu with findings):\n",
                   MIN(jobs.len, MAX_RANKED), jobs.len);
    else if (!shells.len)
        buf_add_text(text, "No application has a finding.\n");
    for (size_t i = 0; i < MIN(jobs.len, MAX_RANKED); i++)
        add_ranked(text, i + 1, jobs.items[i]);
    if (shells.len)
        add_shells(text, &shells);
    VEC_RELEASE(jobs);
    VEC_RELEASE(shells);
}
