/* A user's own SQL over the store. Whatever the statement, it can only read. */
#ifndef CORE_STORE_QUERY_H
#define CORE_STORE_QUERY_H

#include "core/store/store.h"
#include "core/table/printer.h"

struct user_query {
    const char *sql;      /* one statement */
    const char *argument; /* for ?1, or NULL */
    /* Called for a table that facts.db lacks. 1 if it made one of that name with
     * guest_table_open(), and 0 if it knows none. */
    int (*add_table)(struct store *store, const char *name, struct err *err);
    bool is_wrong; /* set after a failure that is the statement's own */
};

/* Prints the rows as one table. It stops early, without an error, if the stream fails. */
int query_print(struct store *store, struct user_query *query, struct printer *printer,
                struct err *err);

/* A table that lasts until the store is closed, and is no part of facts.db. */
struct guest_table {
    struct store *store;
    const struct table_def *table;
    const struct run_key *run; /* set it before each run's rows, if the table is `about_runs` */
    sqlite3_stmt *insert;
};

/* Columns lose the blanks in their names. With `about_runs`, the key of a run leads them. */
void guest_table_open(struct guest_table *guest, struct store *store, const struct table_def *table,
                      bool about_runs);
/* A row_visitor. */
int guest_table_add(void *guest, const void *row, struct err *err);

#endif
