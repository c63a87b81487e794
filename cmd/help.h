/* The program's descriptions of itself, made from the tables of commands and options. */
#ifndef CMD_HELP_H
#define CMD_HELP_H

#include <stdio.h>

void help_write(FILE *out);
void help_write_man_page(FILE *out);
void help_write_completion(FILE *out);

/* Writes `lead`, then `text` from column `indent` on, broken between words. */
void help_write_entry(FILE *out, const char *lead, size_t indent, const char *text);

#endif
