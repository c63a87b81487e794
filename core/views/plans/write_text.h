/* What a command writes, from the arguments that its node prints. */
#ifndef CORE_VIEWS_PLANS_WRITE_TEXT_H
#define CORE_VIEWS_PLANS_WRITE_TEXT_H

#include "core/facts/plan_words.h"

/* Static texts, or slices of the node's. One that the node does not tell is NOT_FOUND. */
struct write_operation {
    struct str command, format, location, table, database, mode;
    struct str columns, partitions; /* with ", " between the items */
    struct str codec;               /* in any case; NOT_FOUND if no option names one */
    bool iceberg_files;             /* `format` is that of an Iceberg table's files */
    bool catalog_partitions;        /* `partitions` is a list of names in backticks */
};

/* A quick test of a node's name, which all that write_operation_of() accepts pass. */
bool may_write(const char *name);
/* Whether the node's arguments may be in the text of the whole plan only. */
bool write_needs_plan_text(const char *name);

/* False if the node writes nothing. `plan_text` may be NULL. */
bool write_operation_of(const char *name, const char *description, const char *plan_text,
                        bool iceberg, struct write_operation *write);

#endif
