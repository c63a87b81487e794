/* Which names of settings and options stand for a secret. Case does not matter. */
#ifndef CORE_BASE_SECRET_NAMES_H
#define CORE_BASE_SECRET_NAMES_H

#include "core/base/str.h"

enum secrecy {
    SECRECY_NONE,
    SECRECY_IF_ASSIGNED, /* also a word of prose, as in "unexpected token: x" */
    SECRECY_ALWAYS,
};

/* Judges by the name's words, which punctuation and camel case divide: OPENAI_API_KEY and
 * accountKey are secret, and mapKeyDedupPolicy and max_tokens are not. */
enum secrecy name_secrecy(struct str name);

/* Whether Spark's default spark.redaction.regex, (?i)secret|password|token|access[.]?key, is found
 * in `text`. */
bool matches_spark_redaction(struct str text);

#endif
