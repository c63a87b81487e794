#include "core/fleet/ranking.h"
#include "core/fleet/totals.h"
#include "tests/unit/unit.h"

static struct app_folder app_with(const char *id, const char *finding, int64_t core_cost_ms)
{
    struct summary summary = {.id = id, .attempt = 1, .name = "job", .top_finding = finding};

    summary.core_cost_ms = core_cost_ms;
    return (struct app_folder){.summary = summary, .traits.job = id};
}

TEST(idle_shells_leave_all_the_places_to_the_others)
{
    struct app_folder apps[] = {
        app_with("job", "skew", HOUR_MS),
        app_with("healthy", NULL, NO_VALUE),
        app_with("shell", "idle_cores", 100 * HOUR_MS),
        app_with("notebook", "oom", 200 * HOUR_MS),
        app_with("busy-shell", "spill", 50 * HOUR_MS),
    };
    struct ranking ranking = {0};

    for (size_t i = 2; i < ARRAY_LEN(apps); i++) {
        apps[i].traits.job = NULL;
        apps[i].summary.interactive = 1;
        apps[i].summary.core_ms_used = 15 * HOUR_MS;
    }
    ranking_make(&ranking, apps, ARRAY_LEN(apps));
    ck_assert_uint_eq(ranking.jobs.len, 2);
    ck_assert_ptr_eq(ranking.jobs.items[0].costliest, &apps[4]);
    ck_assert_uint_eq(ranking.idle_shells.len, 2);
    ck_assert_ptr_eq(ranking.idle_shells.items[0].costliest, &apps[3]);
    ranking_release(&ranking);
}

TEST(many_cheap_runs_outrank_one_dear_run)
{
    struct app_folder apps[] = {app_with("a", "gc", 2), app_with("once", "skew", 4),
                                app_with("b", "spill", 3)};
    struct ranking ranking = {0};

    apps[0].traits.job = apps[2].traits.job = "hourly";
    ranking_make(&ranking, apps, ARRAY_LEN(apps));
    ck_assert_uint_eq(ranking.jobs.len, 2);
    ck_assert_str_eq(ranking.jobs.items[0].job, "hourly");
    ck_assert_int_eq(ranking.jobs.items[0].core_cost_ms, 5);
    ck_assert_ptr_eq(ranking.jobs.items[0].costliest, &apps[2]);
    ranking_release(&ranking);
}

TEST(a_name_cannot_steer_the_terminal)
{
    struct app_folder app = app_with("x\x1B[2J\ny", "skew", HOUR_MS);
    struct buf text = {0};

    ranking_describe(&app, 1, 1, &text);
    ck_assert_msg(strstr(buf_text(&text), "1. x [2J\\ny:"), "%s", buf_text(&text));
    buf_release(&text);
}

TEST(totals_skip_absent_values_and_do_not_wrap)
{
    struct app_folder apps[] = {app_with("a", "gc", INT64_MAX), app_with("b", "skew", 5),
                                app_with("c", NULL, NO_VALUE)};

    for (size_t i = 0; i < ARRAY_LEN(apps); i++)
        apps[i].summary.input_bytes = NO_VALUE;
    apps[0].summary.tasks = NO_VALUE;
    apps[1].summary.tasks = 7;

    struct user_row total = fleet_sum_all(apps, ARRAY_LEN(apps));

    ck_assert_int_eq(total.tasks, 7);
    ck_assert_int_eq(total.input_bytes, NO_VALUE);
    ck_assert_int_eq(total.core_cost_ms, INT64_MAX);
    ck_assert_int_eq(total.gc_percent.digits, NO_VALUE);
    ck_assert_str_eq(total.top_finding, "gc");
    ck_assert(number_take_overflow());
}
