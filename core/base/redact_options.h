/* Secrets among the options that a plan prints. Spark hides only some of them, and old releases
 * none. */
#ifndef CORE_BASE_REDACT_OPTIONS_H
#define CORE_BASE_REDACT_OPTIONS_H

#include "core/base/buf.h"

/* `text` with REDACTED_TEXT as the value of each "name=value" and "name -> value" whose name
 * looks_secret(), also within a URL. That is `text` itself if there is none, and otherwise the
 * new contents of `scratch`. */
const char *redact_options(const char *text, struct buf *scratch);

#endif
