/* Fewer executors, on the strength of a replay. */
#include "core/advice/detect.h"
#include "core/advice/replay/sizing_advice.h"
#include "core/advice/tuner/rules.h"

void tune_executor_count(struct sheet *sheet, const struct profile *profile)
{
    static const char *const starts[] = {STARTING_EXECUTORS};
    const struct app_fact *app = &profile->facts->app;
    struct size_setting size = sizing_setting(profile->app, app, &sheet->now);
    int64_t executor_cores = sizing_executor_cores(profile->app);

    /* The replay knows the tasks' times only on the hardware and the executors that ran them. */
    if (!has_idle_cores(app) || !sizing_saves(app) || !size.name || sheet->target->has_machine ||
        sheet->target->workers ||
        value_or(sheet_fixed_number(sheet, EXECUTOR_CORES), executor_cores) != executor_cores)
        return;

    bool is_maximum = text_equal(size.name, MAX_EXECUTORS);

    for (size_t i = 0; is_maximum && i < ARRAY_LEN(starts); i++)
        if (sheet_number(sheet, starts[i]) > size.value &&
            (sheet_fixed(sheet, starts[i]) || sheet_excludes(sheet, starts[i])))
            return;
    sheet_set_count(sheet, size.name, size.value,
                    "Cores were idle; a replay on %s of the %s takes about %s, against %s",
                    count_text(app->fewest_cores).text, count_text(app->peak_cores).text,
                    human_duration(app->fewest_cores_ms).text,
                    human_duration(app->duration_ms).text);
    for (size_t i = 0; is_maximum && i < ARRAY_LEN(starts); i++)
        if (sheet_number(sheet, size.name) == size.value &&
            sheet_number(sheet, starts[i]) > size.value)
            sheet_set_count(sheet, starts[i], size.value, "No more than " MAX_EXECUTORS);
}
