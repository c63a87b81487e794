/* The variables and small files through which the stores' own tools are set up. */
#ifndef CORE_INPUT_REMOTE_USER_SETUP_H
#define CORE_INPUT_REMOTE_USER_SETUP_H

#include "core/base/arena.h"
#include "core/base/err.h"

/* Trimmed, since a value from a file saved on Windows ends in '\r'. NULL if unset or empty. */
const char *variable(const char *name, struct arena *texts);
/* Whether it is "true", in either case. */
bool variable_is_true(const char *name);
/* A file's text in UTF-8, trimmed and without a byte-order mark. NULL on failure. */
const char *settings_file_text(const char *path, struct arena *texts, struct err *err);

#endif
