/* --output-directory with the address of a store. */
#ifndef CMD_REMOTE_OUTPUT_H
#define CMD_REMOTE_OUTPUT_H

#include "cmd/settings.h"

/* Runs the command into a temporary directory, uploads that, and gives the exit status. */
int remote_output_run(struct settings *settings);

#endif
