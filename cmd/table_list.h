/* Every table that the program writes, for `sparkprof tables` and the MCP server. */
#ifndef CMD_TABLE_LIST_H
#define CMD_TABLE_LIST_H

#include <stdio.h>

#include "core/base/err.h"
#include "core/table/table.h"

struct located_table {
    const char *folder;
    const struct table_def *table;
    bool can_be_queried;
};

typedef VEC(struct located_table) table_list;

/* Fills `tables` with those called `name`, which may be a file's path, or with all for NULL. */
int table_list_find(table_list *tables, const char *name, struct err *err);
/* Its place, its rows and its columns, for people. */
void table_describe(FILE *out, const struct located_table *located);

#endif
