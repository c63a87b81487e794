/* sparkprof query [OPTIONS] OUTPUT SQL */
#include "cmd/ask/answers.h"
#include "cmd/reports.h"
#include "cmd/run.h"
#include "core/fleet/jobs/jobs.h"
#include "scheduler/terminal.h"

int query_command(struct settings *settings)
{
    struct user_query query = {.sql = settings->operands.items[1]};
    struct printer printer = run_printer(settings);
    struct store store = {0};
    struct err err;
    char *directory = run_find_output(settings->operands.items[0], &err);
    int status = EXIT_DONE;

    if (!directory)
        return command_fail(EXIT_USAGE, &err);
    if (fleet_open(&store, directory, &err) < 0 ||
        answer_query(&store, &query, &printer, &err) < 0) {
        terminal_complain("%s", err.message);
        status = query.is_wrong ? EXIT_USAGE : EXIT_NOTHING_DONE;
    }
    printer_finish(&printer);
    reports_warn(&store, false);
    store_close(&store);
    free(directory);
    return status;
}
