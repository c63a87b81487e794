#include "cmd/exit_status.h"

#include "scheduler/terminal.h"

int command_fail(int status, const struct err *err)
{
    terminal_complain("%s", err->message);
    if (status == EXIT_USAGE)
        fputs("Try 'sparkprof --help'.\n", stderr);
    return status;
}
