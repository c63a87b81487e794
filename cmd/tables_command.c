/* sparkprof tables [OPTIONS] [NAME] */
#include "cmd/run.h"
#include "cmd/table_list.h"
#include "scheduler/terminal.h"

/* clang-format off */
#define COLUMN_COLUMNS(X) \
    X(TEXT, table, "table", "text", "The table's name") \
    X(TEXT, folder, "location", "text", "Where in the output it is") \
    X(TEXT, name, "column", "text", "The column's name") \
    X(TEXT, type, "type", "text", "integer, boolean, decimal or text") \
    X(TEXT, unit, "unit", "text", "Its unit") \
    X(TEXT, meaning, "meaning", "text", "What it holds")
/* clang-format on */

TABLE_ROW(column_row, COLUMN_COLUMNS);
TABLE_DEFINE(column_rows_table, column_row, COLUMN_COLUMNS, .name = "columns");

static void print_columns(const table_list *tables, struct printer *printer)
{
    static const char *const types[] = {[COLUMN_INT] = "integer",
                                        [COLUMN_BOOL] = "boolean",
                                        [COLUMN_DECIMAL] = "decimal",
                                        [COLUMN_TEXT] = "text"};

    printer_begin_table(printer, NULL, &column_rows_table);
    VEC_EACH (located, *tables) {
        for (size_t i = 0; i < located->table->ncolumns; i++) {
            const struct column *column = &located->table->columns[i];

            printer_add_row(printer, &(struct column_row){.table = located->table->name,
                                                          .folder = located->folder,
                                                          .name = column->name,
                                                          .type = types[column->type],
                                                          .unit = column->unit,
                                                          .meaning = column->meaning});
        }
    }
    printer_end_table(printer);
    printer_finish(printer);
}

int tables_command(struct settings *settings)
{
    struct printer printer = run_printer(settings);
    table_list tables = {0};
    struct err err;
    int rc =
        table_list_find(&tables, settings->operands.len ? settings->operands.items[0] : NULL, &err);

    if (rc < 0) {
        terminal_complain("%s", err.message);
    } else if (printer.format != FORMAT_TEXT) {
        print_columns(&tables, &printer);
    } else {
        VEC_EACH (located, tables) {
            if (located > tables.items)
                putchar('\n');
            table_describe(stdout, located);
        }
    }
    VEC_RELEASE(tables);
    return rc < 0 ? EXIT_USAGE : EXIT_DONE;
}
