/* SIGINT, SIGTERM and SIGHUP. Every file is published by a rename, so most of the time the process
 * can end at once, with status 128 + N. A sweep defers that until it has written its status. */
#ifndef SCHEDULER_INTERRUPT_H
#define SCHEDULER_INTERRUPT_H

#include <stdbool.h>

#define EXIT_BY_SIGNAL 128

void interrupt_install(void);
/* Until the next interrupt_defer(), a signal moves this file into `directory` before the end. */
void interrupt_leave_file(const char *name, const char *staging, const char *directory);
/* While deferred, a signal is only recorded. */
void interrupt_defer(bool defer);
/* The first signal that was recorded, or 0. */
int interrupt_signal(void);

#endif
