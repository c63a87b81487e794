/* tuning_summary.log: the tuner's advice for all the applications of a run, in one file. */
#ifndef CMD_TUNING_SUMMARY_H
#define CMD_TUNING_SUMMARY_H

#include <stdio.h>

#include "core/base/err.h"

/* Writes it beside the profile directory in `folder`, and to `terminal` unless that is NULL. */
int tuning_summary_write(const char *folder, FILE *terminal, struct err *err);

#endif
