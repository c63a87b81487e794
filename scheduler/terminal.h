/* Text for people: colour where it is welcome, and nothing from a log that a terminal would obey.
 */
#ifndef SCHEDULER_TERMINAL_H
#define SCHEDULER_TERMINAL_H

#include <stdio.h>

#include "core/base/buf.h"

/* Escape sequences, or all empty. */
struct palette {
    const char *bold, *red, *green, *yellow, *plain;
};

/* Whether `stream` is a terminal that can redraw a line. */
bool terminal_is_interactive(FILE *stream);
/* Colours only on such a terminal, and not under NO_COLOR. */
const struct palette *terminal_palette(FILE *stream);
size_t terminal_columns(FILE *stream);
/* Appends `text` as one line, without its secrets and controls. */
void terminal_add_text(struct buf *out, const char *text);
/* Writes `lead`, then `text` from column `indent` on, broken between words. */
void terminal_write_wrapped(FILE *out, const char *lead, size_t indent, const char *text);
/* "sparkprof: MESSAGE" on standard error. */
void terminal_complain(const char *format, ...) PRINTF_LIKE(1, 2);
/* A warning for each line. */
void terminal_warn_of_each(const char *lines);

#endif
