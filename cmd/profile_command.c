/* sparkprof [OPTIONS] LOG... */
#include "cmd/closing.h"
#include "cmd/nearest.h"
#include "cmd/run.h"
#include "core/base/clock.h"
#include "core/folder/driver_folder.h"
#include "core/input/address.h"
#include "scheduler/interrupt.h"
#include "scheduler/merge/combine/combine.h"
#include "scheduler/terminal.h"

#define COMPARE_NEEDS_TWO "--compare needs at least two applications"

static int write_comparison(const struct settings *settings, const struct folder_list *apps,
                            const struct output *output, struct err *err)
{
    if (apps->folders.len < 2)
        return err_set(err, COMPARE_NEEDS_TWO ", and the logs gave %zu", apps->folders.len);
    return compare_write(apps, output->directory, settings->profile.style, err);
}

/* These cover the whole output, with the folders of earlier runs. */
static int write_fleet_reports(const struct settings *settings, const struct output *output,
                               struct err *err)
{
    struct folder_list fleet = {0};

    if (!settings->combined && !settings->sqlite && !settings->profile.html)
        return 0;

    int rc = folder_list_scan(&fleet, output->directory, err);

    folder_list_settle(&fleet);
    if (rc == 0)
        rc = run_fleet_reports(settings, &fleet, output, err);
    folder_list_release(&fleet);
    return rc;
}

static int profile_logs(const struct settings *settings, const log_list *logs,
                        const struct output *output, int64_t started_at_ms)
{
    struct sweep_result result = {0};
    FILE *terminal = run_terminal(settings);
    struct err err;
    int status = run_sweep(settings, logs, output, &result);
    bool may_report = status < EXIT_BY_SIGNAL && result.end != POOL_FAILED;

    if (terminal)
        closing_tell_counts(terminal, &result, clock_now_ms() - started_at_ms);
    /* The combined report has a ranking of its own. */
    if (terminal && may_report && (!settings->combined || result.apps.folders.len == 1))
        closing_tell_findings(terminal, &result.apps);
    fflush(stdout);
    if (may_report && settings->compare &&
        write_comparison(settings, &result.apps, output, &err) < 0)
        status = command_fail(EXIT_NOTHING_DONE, &err);
    sweep_result_release(&result);
    if (may_report && write_fleet_reports(settings, output, &err) < 0)
        status = command_fail(EXIT_NOTHING_DONE, &err);
    return status;
}

static int profile_driver_log(const struct settings *settings, const struct output *output)
{
    bool tune = settings->profile.auto_tuner && !settings->operands.len;
    struct err err;

    if (driver_folder_write(settings->driver_log, output->directory, &settings->profile, tune,
                            &err) == 0)
        return EXIT_DONE;
    return command_fail(settings->operands.len ? EXIT_SOME_FAILED : EXIT_NOTHING_DONE, &err);
}

/* Listing a store can take minutes, and cannot be stopped at a chosen point. So the table that a
 * signal leaves meanwhile is written beforehand, lest last night's be taken for tonight's. */
static int prepare_for_signal(const struct settings *settings, const struct output *output,
                              struct err *err)
{
    struct status_list status = {0};

    if (!settings->operands.len)
        return 0;
    VEC_EACH (operand, settings->operands) {
        char *shown = address_shown(*operand);

        status_add(&status, (struct status_row){
                                .log_address = shown,
                                .status = STATUS_FAILURE,
                                .attempt = NO_VALUE,
                                .description = "not read: stopped by a signal during the listing"});
        free(shown);
    }
    status_settle(&status);

    int rc = status_write(&status, output->staging, settings->sweep.raw_csv, err);

    interrupt_leave_file(STATUS_TABLE ".csv", output->staging, output->directory);
    status_release(&status);
    return rc;
}

static int profile_into(const struct settings *settings, const struct output *output)
{
    int64_t started_at_ms = clock_now_ms();
    log_list logs = {0};
    struct err err;
    int status = EXIT_DONE;

    if (prepare_for_signal(settings, output, &err) < 0)
        return command_fail(EXIT_NOTHING_DONE, &err);
    run_discover(settings, settings->operands.items, settings->operands.len, output, &logs);
    if (settings->compare && logs.len < 2) {
        err_describe(&err, COMPARE_NEEDS_TWO);
        status = command_fail(EXIT_USAGE, &err);
    } else if (run_write_runtime_properties(settings, output, &err) < 0) {
        status = command_fail(EXIT_NOTHING_DONE, &err);
    } else {
        int driver_status = settings->driver_log ? profile_driver_log(settings, output) : EXIT_DONE;

        if (settings->operands.len)
            status = profile_logs(settings, &logs, output, started_at_ms);
        if (status == EXIT_DONE)
            status = driver_status;
        run_tell_where(settings, output, NULL);
    }
    log_list_release(&logs);
    return status;
}

/* Only a hint: a word that is no command is a log, and a missing log is a failure. */
static void suggest_command(const char *first_operand)
{
    struct nearest nearest = {.typed = str_of(first_operand)};

    for (size_t i = 0; i < commands_len; i++)
        if (commands[i].name && commands[i].operands)
            nearest_consider(&nearest, commands[i].name);
    if (nearest.best && !path_exists(first_operand))
        terminal_complain("'%s' is no command; did you mean 'sparkprof %s'?", first_operand,
                          nearest.best);
}

int profile_command(struct settings *settings)
{
    struct output output;
    struct err err;

    if (run_check_options(settings, &err) < 0)
        return command_fail(EXIT_USAGE, &err);
    if (settings->operands.len)
        suggest_command(settings->operands.items[0]);
    interrupt_install();

    int status = run_open_output(settings, &output, &err) < 0
                     ? command_fail(EXIT_NOTHING_DONE, &err)
                     : profile_into(settings, &output);

    output_close(&output);
    return status;
}
