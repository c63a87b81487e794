/* sparkprof tables [NAME] */
#include "cmd/commands.h"
#include "cmd/nearest.h"
#include "core/folder/catalog.h"
#include "core/views/driver_log.h"
#include "scheduler/merge/combine/combine.h"
#include "scheduler/terminal.h"

struct located_table {
    const char *folder;
    const struct table_def *table;
};

typedef VEC(struct located_table) table_list;

static void add_tables(table_list *tables, const char *folder, const struct table_def *const *list)
{
    for (; *list; list++)
        VEC_PUSH(*tables, (struct located_table){folder, *list});
}

static void list_tables(table_list *tables)
{
    VEC_PUSH(*tables, (struct located_table){"", &status_table});
    for (size_t i = 0; i < catalog_len; i++)
        VEC_PUSH(*tables, (struct located_table){"<appId>/", catalog[i].view->table});
    add_tables(tables, "combined/ or compare/", combined_tables);
    add_tables(tables, DIFF_DIRECTORY "/", diff_tables);
    VEC_PUSH(*tables, (struct located_table){"driver/", &unsupported_operators_table});
    for (size_t i = 0; i < store_tables_len; i++)
        if (store_tables[i].layout != MANY_FOR_EACH_RUN)
            VEC_PUSH(*tables, (struct located_table){STORE_FILE, store_tables[i].table});
    VEC_PUSH(*tables, (struct located_table){STORE_FILE, &settings_table});
}

static void print_table(const struct located_table *located)
{
    const struct palette *palette = terminal_palette(stdout);
    const struct table_def *table = located->table;
    const struct store_table *stored = schema_find(table);
    bool is_only_stored = text_equal(located->folder, STORE_FILE);
    int name_width = 0, unit_width = 0;

    printf("%s%s%s%s%s%s%s\n", palette->bold, table->name, is_only_stored ? "" : ".csv",
           palette->plain, *located->folder ? " in " : "", located->folder,
           stored && !is_only_stored ? " and in " STORE_FILE : "");
    if (table->about)
        terminal_write_wrapped(stdout, "", 2, table->about);
    if (table == &settings_table || (stored && stored->layout != BY_FIRST_COLUMN))
        terminal_write_wrapped(stdout, "", 2,
                               table == &stages_table
                                   ? "In " STORE_FILE ", " RUN_KEY_SQL
                                     " name the run, and the stage's attempt is stageAttemptId."
                                   : "In " STORE_FILE ", " RUN_KEY_SQL " name the run.");
    putchar('\n');
    for (size_t i = 0; i < table->ncolumns; i++) {
        name_width = MAX(name_width, (int)strlen(table->columns[i].name));
        unit_width = MAX(unit_width, (int)strlen(table->columns[i].unit));
    }
    for (size_t i = 0; i < table->ncolumns; i++)
        printf("  %-*s  %-*s  %s\n", name_width, table->columns[i].name, unit_width,
               table->columns[i].unit, table->columns[i].meaning);
}

/* A table may also be named by the path of its file. */
static struct str table_name_in(const char *operand)
{
    struct str name = str_of(path_base_name(operand));

    name.len -= text_ends_with(name.at, ".csv") ? strlen(".csv") : 0;
    return name;
}

int tables_command(struct settings *settings)
{
    const char *wanted = settings->operands.len ? settings->operands.items[0] : NULL;
    struct nearest nearest = {.typed = table_name_in(text_or(wanted, ""))};
    table_list tables = {0};
    size_t nprinted = 0;

    list_tables(&tables);
    VEC_EACH (located, tables) {
        if (wanted && !str_is(nearest.typed, located->table->name)) {
            nearest_consider(&nearest, located->table->name);
            continue;
        }
        if (nprinted++)
            putchar('\n');
        print_table(located);
    }
    VEC_RELEASE(tables);
    if (nprinted)
        return EXIT_DONE;
    if (nearest.best)
        terminal_complain("there is no table '%s'; did you mean %s?", wanted, nearest.best);
    else
        terminal_complain("there is no table '%s'; 'sparkprof tables' lists them all", wanted);
    return EXIT_USAGE;
}
