/* The flags of `spark_rapids profiling`, which Python Fire reads: '_' and '-' are the same, a
 * switch may be given True or False, and -c, -e and -p are not the jar's. */
#ifndef CMD_PYTHON_FLAGS_H
#define CMD_PYTHON_FLAGS_H

#include "core/base/file.h"

/* Fills `argv` with the command line of the same profiling run. Warns of each flag that it drops.
 */
int python_flags_translate(char *const *words, size_t nwords, name_list *argv, struct err *err);

#endif
