/* Secrets. They are removed where a log's text enters the model, so no output can hold one. */
#ifndef CORE_BASE_REDACT_H
#define CORE_BASE_REDACT_H

#include "core/base/str.h"

#define REDACTED_TEXT "*********(redacted)"

/* Whether Spark's default spark.redaction.regex, (?i)secret|password|token|access[.]?key, is found
 * in `text`. */
bool looks_secret(struct str text);

#endif
