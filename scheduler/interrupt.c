#include "scheduler/interrupt.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/file.h"

static volatile sig_atomic_t deferred, recorded;
static char *_Atomic staged_path, *_Atomic final_path;

static void on_signal(int number)
{
    if (!deferred) {
        if (staged_path)
            rename(staged_path, final_path);
        _exit(EXIT_BY_SIGNAL + number);
    }
    if (!recorded)
        recorded = number;
}

void interrupt_install(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;

    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaction(SIGHUP, &action, NULL);
}

static void forget_file(void)
{
    char *staged = staged_path;

    staged_path = NULL; /* first, since the handler may run at any point */
    free(staged);
    free(final_path);
    final_path = NULL;
}

void interrupt_leave_file(const char *name, const char *staging, const char *directory)
{
    forget_file();
    final_path = path_join(directory, name);
    staged_path = path_join(staging, name);
}

void interrupt_defer(bool defer)
{
    deferred = defer;
    forget_file();
}

int interrupt_signal(void)
{
    return recorded;
}
