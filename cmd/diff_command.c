/* sparkprof diff [OPTIONS] BASE NEW | OUTPUT
 *
 * A side that is logs is swept into a scratch output of its own, so that the two sides may hold the
 * same application, and the real output gains nothing but diff/. */
#include "cmd/run.h"
#include "scheduler/interrupt.h"
#include "scheduler/merge/site.h"

struct side {
    const char *name;
    char *operand;
    struct sweep_result found; /* its status is empty unless the side is logs */
};

static int sweep_side(const struct settings *settings, struct side *side,
                      const struct output *output)
{
    char *directory = path_join(output->staging, side->name);
    struct output scratch;
    log_list logs = {0};
    struct err err;

    run_discover(settings, &side->operand, 1, output, &logs);

    int status = output_open(&scratch, directory, &err) < 0
                     ? command_fail(EXIT_NOTHING_DONE, &err)
                     : run_sweep(settings, &logs, &scratch, &side->found);

    output_close(&scratch);
    log_list_release(&logs);
    free(directory);
    return status;
}

static bool may_go_on(int status)
{
    return status == EXIT_DONE || status == EXIT_SOME_FAILED;
}

static int load_side(const struct settings *settings, struct side *side,
                     const struct output *output)
{
    struct folder_list *apps = &side->found.apps;
    char *earlier = output_find(side->operand);
    struct err err;
    int status = EXIT_DONE, rc = 0;

    if (earlier)
        rc = folder_list_scan(apps, earlier, &err);
    else if (folder_holds(side->operand, SUMMARY_FILE))
        rc = folder_list_add(apps, side->operand, &err);
    else
        status = sweep_side(settings, side, output);
    if (rc == 0 && may_go_on(status) && !apps->folders.len)
        rc = err_set(&err, "'%s' has no application to compare", side->operand);
    folder_list_settle(apps);
    free(earlier);
    return rc < 0 ? command_fail(EXIT_NOTHING_DONE, &err) : status;
}

/* The output's own status table is about its application folders, so this one goes into diff/. */
static int write_status(const struct settings *settings, struct side *base,
                        const struct side *current, const struct output *output, struct err *err)
{
    struct status_list *both = &base->found.status;
    char *directory = path_join(output->directory, DIFF_DIRECTORY);

    VEC_EACH (row, current->found.status.rows)
        status_add(both, *row);
    status_settle(both);

    int rc = status_count(both, STATUS_FAILURE)
                 ? status_write(both, directory, settings->diff.style.raw_csv, err)
                 : 0;

    free(directory);
    return rc;
}

static int compare_sides(const struct settings *settings, struct side *base, struct side *current,
                         const struct output *output)
{
    int base_status = base->operand ? load_side(settings, base, output) : EXIT_DONE;
    int status = may_go_on(base_status) ? load_side(settings, current, output) : base_status;
    bool regressed = false;
    struct err err;

    if (!may_go_on(status))
        return status;
    if (diff_write(base->operand ? &base->found.apps : NULL, &current->found.apps,
                   output->directory, &settings->diff, run_terminal(settings), &regressed,
                   &err) < 0 ||
        write_status(settings, base, current, output, &err) < 0 ||
        (settings->profile.html &&
         site_write_diff(output->directory, settings->diff.style.raw_csv, &err) < 0))
        return command_fail(EXIT_NOTHING_DONE, &err);
    run_tell_where(settings, output, DIFF_DIRECTORY);
    if (!regressed)
        return MAX(base_status, status);
    err_describe(&err,
                 "--fail-on-regression: something is slower by more than %g %%, or newly fails",
                 settings->diff.regression_percent);
    return command_fail(EXIT_REGRESSION, &err);
}

int diff_command(struct settings *settings)
{
    bool has_base = settings->operands.len == 2;
    struct side base = {.name = "base", .operand = has_base ? settings->operands.items[0] : NULL};
    struct side current = {.name = "new", .operand = settings->operands.items[has_base]};
    struct output output;
    struct err err;

    if (run_check_options(settings, &err) < 0)
        return command_fail(EXIT_USAGE, &err);

    char *only_output = has_base ? NULL : output_find(current.operand);

    if (!has_base && !only_output) {
        err_describe(&err, "'%s' is not an output of sparkprof; to compare logs, name BASE and NEW",
                     current.operand);
        return command_fail(EXIT_USAGE, &err);
    }
    interrupt_install();

    int rc = only_output && !settings->output_directory ? output_open(&output, only_output, &err)
                                                        : run_open_output(settings, &output, &err);
    int status = rc < 0 ? command_fail(EXIT_NOTHING_DONE, &err)
                        : compare_sides(settings, &base, &current, &output);

    output_close(&output);
    sweep_result_release(&current.found);
    sweep_result_release(&base.found);
    free(only_output);
    return status;
}
