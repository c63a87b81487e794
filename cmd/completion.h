/* The bash completion script, made from the tables of commands and options. */
#ifndef CMD_COMPLETION_H
#define CMD_COMPLETION_H

#include <stdio.h>

void completion_write(FILE *out);

#endif
