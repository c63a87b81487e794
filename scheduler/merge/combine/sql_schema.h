/* How a declared table becomes a table of profile.db. */
#ifndef SCHEDULER_MERGE_COMBINE_SQL_SCHEMA_H
#define SCHEDULER_MERGE_COMBINE_SQL_SCHEMA_H

#include "core/table/table.h"

/* The columns that lead a table whose rows belong to applications. */
enum { KEY_APP_INDEX, KEY_APP_ID, KEY_ATTEMPT, NKEY_COLUMNS };

struct sql_schema {
    struct buf create; /* the statements that make the table and its index */
    struct buf insert;
    /* For each declared column, its parameter in `insert`, or 0 if a key column holds the same. */
    int *parameters;
};

/* If `keyed`, the key columns are the first parameters. Columns keep their names, except that a
 * stage's attemptId becomes stageAttemptId, and that a name which an earlier column has (SQL
 * ignores case) gets a number. */
void sql_schema_init(struct sql_schema *schema, const struct table_def *table, bool keyed);
void sql_schema_release(struct sql_schema *schema);

#endif
