/* What the readers of scans and writes share: cutting up the text that Spark prints for a node.
 * A slice that has no text stands for "not found", and every function passes that on. */
#ifndef CORE_FACTS_PLAN_WORDS_H
#define CORE_FACTS_PLAN_WORDS_H

#include "core/base/buf.h"
#include "core/model/app.h"

#define NOT_FOUND ((struct str){NULL, 0})
/* In the tables: the plan does not say, and the question does not arise. */
#define UNKNOWN_CELL "unknown"
#define INAPPLICABLE_CELL "inapplicable"

/* What follows the first `mark`. */
struct str words_after(struct str text, const char *mark);
/* What precedes the first `mark`; all of `text` if there is none. */
struct str words_until(struct str text, const char *mark);
bool words_start_with(struct str text, const char *prefix);
bool words_end_with(struct str text, const char *suffix);
/* Drops `prefix` and `suffix`, each if it is there. */
struct str words_unwrap(struct str text, const char *prefix, const char *suffix);
/* Appends an expression without the numbers of its attributes: "day#12L" becomes "day". */
void words_add_without_ids(struct buf *out, struct str text);

static inline struct str words_or(struct str text, struct str fallback)
{
    return text.at ? text : fallback;
}

/* "HiveParquet", "HiveText", ... for the SerDe class that `text` names. */
struct str hive_format(struct str text);
/* Whether the session has Iceberg's extensions or one of its catalogs. */
bool uses_iceberg(const struct app *app);

#endif
