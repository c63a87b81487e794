#include "scheduler/interrupt.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t deferred, recorded;

static void on_signal(int number)
{
    if (!deferred)
        _exit(EXIT_BY_SIGNAL + number);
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

void interrupt_defer(bool defer)
{
    deferred = defer;
}

int interrupt_signal(void)
{
    return recorded;
}
