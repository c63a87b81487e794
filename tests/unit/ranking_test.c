#include "scheduler/merge/combine/fleet.h"
#include "scheduler/merge/combine/ranking.h"
#include "tests/unit/unit.h"

#define HOUR_MS INT64_C(3600000)

static struct app_folder app_with(const char *id, const char *finding, int64_t core_cost_ms)
{
    struct summary summary = {.id = id, .attempt = 1, .name = "job", .top_finding = finding};

    summary.core_cost_ms = core_cost_ms;
    return (struct app_folder){.summary = summary};
}

TEST(idle_shells_leave_all_ten_places_to_the_others)
{
    static const char *const ids[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"};
    struct app_folder apps[ARRAY_LEN(ids) + 4];
    struct buf text = {0};
    size_t napps = 0;

    for (; napps < ARRAY_LEN(ids); napps++)
        apps[napps] = app_with(ids[napps], "skew", (int64_t)(napps + 1) * HOUR_MS);
    apps[napps++] = app_with("healthy", NULL, NO_VALUE);
    apps[napps++] = app_with("shell", "idle_cores", 100 * HOUR_MS);
    apps[napps++] = app_with("notebook", "oom", 200 * HOUR_MS);
    apps[napps++] = app_with("busy-shell", "spill", 50 * HOUR_MS);
    for (size_t i = napps - 3; i < napps; i++) {
        apps[i].summary.interactive = 1;
        apps[i].summary.core_ms_used = 15 * HOUR_MS;
    }
    ranking_describe(apps, napps, &text);

    const char *got = buf_text(&text);

    ck_assert_msg(strstr(got, "(10 of 12 with findings):\n  1. busy-shell (job): spill") &&
                      strstr(got, "  2. k (") && strstr(got, " 10. c (") && !strstr(got, " b (") &&
                      strstr(got, "\nIdle interactive shells: 2, ") &&
                      strstr(got, "most in notebook (job).\n") && !strstr(got, "healthy"),
                  "%s", got);
    buf_release(&text);
}

TEST(a_name_cannot_steer_the_terminal)
{
    struct app_folder app = app_with("a", "skew", HOUR_MS);
    struct buf text = {0};

    app.summary.name = "x\x1B[2J\ny";
    ranking_describe(&app, 1, &text);
    ck_assert_msg(strstr(buf_text(&text), "a (x [2J\\ny)"), "%s", buf_text(&text));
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
