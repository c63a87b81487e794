#include "cmd/remote_output.h"

#include "cmd/commands.h"
#include "cmd/options.h"
#include "cmd/run.h"
#include "core/input/address.h"
#include "core/input/source.h"
#include "scheduler/interrupt.h"
#include "scheduler/terminal.h"
#include "scheduler/upload.h"

static int check(const struct settings *settings, struct err *err)
{
    const char *address = settings->output_directory;

    if (source_check_address(address, err) < 0)
        return err_wrap(err, "--output-directory");
    if (!source_of(address)->put)
        return err_set(err, "the output directory must be a path, or an address in a store");
    if (settings->sweep.incremental || settings->sweep.keep.length_ms ||
        (settings->trends && !(settings->command->option_trait & FOR_TRENDS)))
        return err_set(err, "--incremental, --keep and --trends need the earlier runs, and so an "
                            "output directory on a disk; copy it to the store afterwards");
    return 0;
}

/* An output that could not be uploaded is kept. */
static int deliver(const char *scratch, const char *address, const char *shown, struct err *err)
{
    char *directory = path_join(scratch, PROFILE_DIRECTORY);
    int rc = path_exists(directory) ? upload_profile(directory, address, err) : 0;

    free(directory);
    if (rc < 0)
        return err_wrap(err, "the output is in '%s', but cannot be copied to '%s'", scratch, shown);
    return 0;
}

static int run_and_deliver(struct settings *settings, const char *scratch, const char *address,
                           const char *shown)
{
    struct err err;

    settings->output_directory = scratch;
    settings->output_is_scratch = true;

    int status = settings->command->run(settings);

    if (status >= EXIT_BY_SIGNAL) {
        terminal_complain("nothing was written to '%s'", shown);
    } else if (status != EXIT_USAGE) {
        if (deliver(scratch, address, shown, &err) < 0)
            return command_fail(EXIT_NOTHING_DONE, &err);
        if (run_terminal(settings))
            printf("\nOutput: %s\n", shown);
    }
    if (tree_remove(scratch, &err) < 0)
        terminal_complain("warning: %s", err.message);
    return status;
}

int remote_output_run(struct settings *settings)
{
    struct err err;

    if (check(settings, &err) < 0)
        return command_fail(EXIT_USAGE, &err);

    char *address = upload_address(settings->output_directory, PROFILE_DIRECTORY);
    char *shown = address_shown(address);
    char *scratch = path_join(path_for_temporaries(P_tmpdir), "sparkprof-XXXXXX");
    int status;

    if (upload_try(address, &err) < 0) {
        err_add_context(&err, "cannot write to '%s'", shown);
        status = command_fail(EXIT_NOTHING_DONE, &err);
    } else if (!mkdtemp(scratch)) {
        err_describe_errno(&err, "cannot create '%s'", scratch);
        status = command_fail(EXIT_NOTHING_DONE, &err);
    } else {
        status = run_and_deliver(settings, scratch, address, shown);
    }
    free(scratch);
    free(shown);
    free(address);
    return status;
}
