#include "scheduler/merge/combine/sql_schema.h"

#include <sqlite3.h>

#include "core/base/file.h"
#include "core/table/csv.h"
#include "core/table/writer.h"

static const struct column key_columns[NKEY_COLUMNS] = {
    [KEY_APP_INDEX] = {.name = APP_INDEX_COLUMN, .type = COLUMN_INT},
    [KEY_APP_ID] = {.name = "appId", .type = COLUMN_TEXT},
    [KEY_ATTEMPT] = {.name = "attemptId", .type = COLUMN_INT},
};

static const char *const sql_types[] = {
    [COLUMN_INT] = "INTEGER",
    [COLUMN_BOOL] = "INTEGER",
    [COLUMN_DECIMAL] = "REAL",
    [COLUMN_TEXT] = "TEXT",
};

/* Text columns in which upstream writes the word null for no value, and what they hold otherwise.
 */
static const struct column worded_nulls[] = {
    {.name = "Potential Problems", .type = COLUMN_TEXT},
    {.name = "Executor CPU Time Percent", .type = COLUMN_DECIMAL},
};

static const struct column *find_worded_null(const struct column *column)
{
    for (size_t i = 0; i < ARRAY_LEN(worded_nulls); i++)
        if (text_equal(column->name, worded_nulls[i].name))
            return &worded_nulls[i];
    return NULL;
}

static bool same_name(const char *a, const char *b)
{
    return sqlite3_stricmp(a, b) == 0;
}

static bool has_name(const name_list *names, const char *name)
{
    VEC_EACH (other, *names)
        if (same_name(*other, name))
            return true;
    return false;
}

static bool is_about_stages(const struct table_def *table)
{
    for (size_t i = 0; i < table->ncolumns; i++)
        if (same_name(table->columns[i].name, "stageId"))
            return true;
    return false;
}

/* NULL if the column repeats a key column. */
static const char *name_beside_keys(const struct table_def *table, const char *name)
{
    if (same_name(name, key_columns[KEY_ATTEMPT].name) && is_about_stages(table))
        return "stageAttemptId";
    for (size_t i = 0; i < NKEY_COLUMNS; i++)
        if (same_name(name, key_columns[i].name))
            return NULL;
    return name;
}

/* SQL quotes a name as CSV quotes a cell. */
static void add_identifier(struct buf *out, const char *name)
{
    csv_add_text(out, name, true);
}

/* `value` is an SQL expression with one parameter, whose number is returned. */
static int add_column(struct sql_schema *schema, name_list *names, const char *wanted_name,
                      enum column_type type, const char *value)
{
    char *name = xstrdup(wanted_name);

    for (int number = 2; has_name(names, name); number++) {
        free(name);
        name = xasprintf("%s_%d", wanted_name, number);
    }
    buf_add_text(&schema->create, names->len ? ",\n  " : "\n  ");
    add_identifier(&schema->create, name);
    buf_printf(&schema->create, " %s", sql_types[type]);
    buf_printf(&schema->insert, "%s%s", names->len ? ", " : "", value);
    VEC_PUSH(*names, name);
    return (int)names->len;
}

/* Tables are joined by application, and within one by stage or else by query. */
static void add_index(struct buf *out, const struct table_def *table, const name_list *names)
{
    const char *within = has_name(names, "stageId") ? ", stageId"
                         : has_name(names, "sqlID") ? ", sqlID"
                                                    : "";

    buf_printf(out, "CREATE INDEX \"%s_by_app\" ON \"%s\" (%s, %s%s);", table->name, table->name,
               key_columns[KEY_APP_ID].name, key_columns[KEY_ATTEMPT].name, within);
}

void sql_schema_init(struct sql_schema *schema, const struct table_def *table, bool keyed)
{
    name_list names = {0};

    *schema = (struct sql_schema){.parameters = xcalloc(table->ncolumns, sizeof(int))};
    buf_printf(&schema->create, "CREATE TABLE \"%s\" (", table->name);
    buf_printf(&schema->insert, "INSERT INTO \"%s\" VALUES (", table->name);
    for (size_t i = 0; keyed && i < NKEY_COLUMNS; i++) {
        add_column(schema, &names, key_columns[i].name, key_columns[i].type, "?");
        buf_add_text(&schema->create, " NOT NULL");
    }
    for (size_t i = 0; i < table->ncolumns; i++) {
        const struct column *column = &table->columns[i];
        const char *name = keyed ? name_beside_keys(table, column->name) : column->name;
        const struct column *worded = find_worded_null(column);

        /* SQLite stores the text of a number in a REAL column as that number. */
        if (worded)
            schema->parameters[i] =
                add_column(schema, &names, name, worded->type, "nullif(?, 'null')");
        else if (name)
            schema->parameters[i] = add_column(schema, &names, name, column->type, "?");
    }
    buf_add_text(&schema->create, "\n);");
    buf_add_char(&schema->insert, ')');
    if (keyed)
        add_index(&schema->create, table, &names);
    name_list_release(&names);
}

void sql_schema_release(struct sql_schema *schema)
{
    buf_release(&schema->create);
    buf_release(&schema->insert);
    free(schema->parameters);
    schema->parameters = NULL;
}
