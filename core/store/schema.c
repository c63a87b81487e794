#include "core/store/schema.h"

#include "core/advice/findings/findings.h"
#include "core/base/hash.h"
#include "core/base/version.h"

#define NKEY_COLUMNS 3

/* clang-format off */
#define SETTING_COLUMNS(X) \
    X(TEXT, name, "propertyName", "text", "Name of the property") \
    X(TEXT, value, "propertyValue", "text", "Its value; a secret is redacted")
/* clang-format on */

TABLE_ROW(stored_setting, SETTING_COLUMNS);

TABLE_DEFINE(
    applications_table, application, APPLICATION_COLUMNS, .name = "applications",
    .about = "One attempt of an application. The row stays when --keep removes its folder.");
TABLE_DEFINE(contents_table, folder_contents, CONTENTS_COLUMNS, .name = "folder_contents",
             .about = "What an application's folder held when it was whole.");
TABLE_DEFINE(damage_table, folder_damage, DAMAGE_COLUMNS, .name = "damaged_folders",
             .about = "A folder that is left out of the reports until its log is read again.");
TABLE_DEFINE(
    known_logs_table, known_log, KNOWN_LOG_COLUMNS, .name = "logs",
    .about = "What a log held when it was last read, so that --incremental can pass it by.");
TABLE_DEFINE(settings_table, stored_setting, SETTING_COLUMNS, .name = "settings",
             .about = "One property of one application.");

const struct store_table store_tables[] = {
    {&applications_table, ONE_FOR_EACH_RUN},   {&queries_table, MANY_FOR_EACH_RUN},
    {&stages_table, MANY_FOR_EACH_RUN},        {&findings_table, MANY_FOR_EACH_RUN},
    {&table_scans_table, MANY_FOR_EACH_RUN},   {&known_logs_table, BY_FIRST_COLUMN},
    {&contents_table, ONE_LARGE_FOR_EACH_RUN}, {&damage_table, BY_FIRST_COLUMN},
};
const size_t store_tables_len = ARRAY_LEN(store_tables);

static const char other_objects[] =
    "CREATE UNIQUE INDEX IF NOT EXISTS applications_by_folder ON applications (folder);"
    "CREATE VIEW IF NOT EXISTS settings AS SELECT " RUN_KEY_SQL ", key AS propertyName,"
    " value AS propertyValue FROM folder_contents, json_each(folder_contents.settings);"
    "CREATE TABLE IF NOT EXISTS store_state (schemaHash INTEGER, isChanging INTEGER);"
    "INSERT INTO store_state SELECT 0, 0 WHERE NOT EXISTS (SELECT 1 FROM store_state);";

const struct store_table *schema_find(const struct table_def *table)
{
    for (size_t i = 0; i < store_tables_len; i++)
        if (store_tables[i].table == table)
            return &store_tables[i];
    return NULL;
}

/* A stage's attemptId is stageAttemptId here, as in profile.db. */
static const char *schema_column_name(const struct table_def *table, const struct column *column)
{
    return table == &stages_table && text_equal(column->name, "attemptId") ? "stageAttemptId"
                                                                           : column->name;
}

static int64_t schema_hash(void)
{
    uint64_t hash = hash_str(STR(""));

    for (size_t i = 0; i < store_tables_len; i++)
        for (size_t j = 0; j < store_tables[i].table->ncolumns; j++)
            hash = hash_combine(hash + i, hash_str(str_of(store_tables[i].table->columns[j].name)));
    return (int64_t)(hash >> 1);
}

bool schema_is_current(struct database *db)
{
    return database_run(db, database_prepare(db, "PRAGMA user_version", "")) > 0 &&
           database_run(db, database_prepare(db, "SELECT schemaHash FROM store_state", "")) ==
               schema_hash();
}

static void add_definition(struct buf *sql, const struct table_def *table,
                           const struct column *column)
{
    static const char *const types[] = {[COLUMN_INT] = "INTEGER",
                                        [COLUMN_BOOL] = "INTEGER",
                                        [COLUMN_DECIMAL] = "REAL",
                                        [COLUMN_TEXT] = "TEXT"};

    buf_printf(sql, "\"%s\" %s", schema_column_name(table, column), types[column->type]);
}

static bool repeats_key(const struct store_table *stored, const struct column *column)
{
    return stored->layout == ONE_FOR_EACH_RUN &&
           (text_equal(column->name, "appId") || text_equal(column->name, "attemptId"));
}

/* Rows are kept in the order of their keys, so that neither they nor any number of theirs tell in
 * which order they came. Only large ones are not, since each comparison would load them whole. */
static void create_table(struct database *db, const struct store_table *stored)
{
    const struct table_def *table = stored->table;
    struct buf sql = {0};

    buf_printf(&sql, "CREATE TABLE IF NOT EXISTS %s (", table->name);
    if (stored->layout != BY_FIRST_COLUMN)
        buf_add_text(&sql, "appId TEXT, attemptId INTEGER, appStartTime INTEGER, ");
    if (stored->layout == MANY_FOR_EACH_RUN)
        buf_add_text(&sql, "rowNumber INTEGER, ");
    for (size_t i = 0; i < table->ncolumns; i++) {
        if (repeats_key(stored, &table->columns[i]))
            continue;
        add_definition(&sql, table, &table->columns[i]);
        buf_add_text(&sql, ", ");
    }
    buf_printf(&sql, "PRIMARY KEY (%s%s))%s",
               stored->layout == BY_FIRST_COLUMN ? table->columns[0].name : RUN_KEY_SQL,
               stored->layout == MANY_FOR_EACH_RUN ? ", rowNumber" : "",
               stored->layout == ONE_LARGE_FOR_EACH_RUN ? "" : " WITHOUT ROWID");
    database_execute(db, buf_text(&sql));
    buf_release(&sql);
}

static void add_missing_columns(struct database *db, const struct table_def *table)
{
    struct buf sql = {0};

    for (size_t i = 0; !db->has_failed && i < table->ncolumns; i++) {
        if (sqlite3_table_column_metadata(db->connection, NULL, table->name,
                                          schema_column_name(table, &table->columns[i]), NULL, NULL,
                                          NULL, NULL, NULL) == SQLITE_OK)
            continue;
        buf_printf(&sql, "ALTER TABLE %s ADD COLUMN ", table->name);
        add_definition(&sql, table, &table->columns[i]);
        buf_add_char(&sql, ';');
    }
    database_execute(db, buf_text(&sql));
    buf_release(&sql);
}

void schema_bring_up_to_date(struct database *db)
{
    if (schema_is_current(db))
        return;
    for (size_t i = 0; i < store_tables_len; i++) {
        create_table(db, &store_tables[i]);
        add_missing_columns(db, store_tables[i].table);
    }

    char *version = xasprintf("PRAGMA user_version = %d", OUTPUT_FORMAT_VERSION);

    database_execute(db, other_objects);
    database_execute(db, version);
    database_run(db,
                 database_prepare(db, "UPDATE store_state SET schemaHash = ?", "i", schema_hash()));
    free(version);
}

char *schema_select(const struct table_def *table, const char *rest)
{
    struct buf sql = {0};

    for (size_t i = 0; i < table->ncolumns; i++) {
        buf_add_text(&sql, i ? ", `" : "SELECT `");
        buf_add_text(&sql, schema_column_name(table, &table->columns[i]));
        buf_add_char(&sql, '`');
    }
    buf_printf(&sql, " %s", rest);
    return buf_detach(&sql);
}

static int first_cell_parameter(const struct store_table *stored)
{
    return stored->layout == BY_FIRST_COLUMN
               ? 1
               : NKEY_COLUMNS + 1 + (stored->layout == MANY_FOR_EACH_RUN);
}

static char *insert_text(const struct store_table *stored)
{
    const struct table_def *table = stored->table;
    struct buf names = {0}, values = {0};

    if (stored->layout != BY_FIRST_COLUMN) {
        buf_printf(&names, ", " RUN_KEY_SQL "%s",
                   stored->layout == MANY_FOR_EACH_RUN ? ", rowNumber" : "");
        buf_printf(&values, ", ?1, ?2, ?3%s", stored->layout == MANY_FOR_EACH_RUN ? ", ?4" : "");
    }
    for (size_t i = 0; i < table->ncolumns; i++) {
        if (repeats_key(stored, &table->columns[i]))
            continue;
        buf_printf(&names, ", `%s`", schema_column_name(table, &table->columns[i]));
        buf_printf(&values, ", ?%d", first_cell_parameter(stored) + (int)i);
    }

    char *sql = xasprintf("INSERT OR REPLACE INTO %s (%s) VALUES (%s)", table->name,
                          buf_text(&names) + strlen(", "), buf_text(&values) + strlen(", "));

    buf_release(&names);
    buf_release(&values);
    return sql;
}

void inserter_start(struct inserter *inserter, const struct run_key *key)
{
    if (!inserter->sql)
        inserter->sql = insert_text(inserter->stored);
    inserter->statement = key ? database_prepare(inserter->db, inserter->sql, BIND_RUN(*key))
                              : database_prepare(inserter->db, inserter->sql, "");
    inserter->nrows = 0;
}

void inserter_add(struct inserter *inserter, const void *row)
{
    static const struct column row_number = {.type = COLUMN_INT};
    const struct table_def *table = inserter->stored->table;
    int first = first_cell_parameter(inserter->stored);
    const char *cell = row;

    inserter->nrows++;
    if (inserter->stored->layout == MANY_FOR_EACH_RUN)
        database_bind_cell(inserter->db, inserter->statement, first - 1, &row_number,
                           &inserter->nrows);
    for (size_t i = 0; i < table->ncolumns; cell += cell_size(&table->columns[i++]))
        database_bind_cell(inserter->db, inserter->statement, first + (int)i, &table->columns[i],
                           cell);
    database_step(inserter->db, inserter->statement);
}
