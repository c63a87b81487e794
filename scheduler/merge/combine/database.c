/* profile.db. It is built under another name, and a failed build is thrown away, so it needs no
 * journal. Indexes are made before their rows, so that SQLite needs no room to sort in. */
#include <errno.h>
#include <sqlite3.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/version.h"
#include "core/folder/catalog.h"
#include "scheduler/merge/combine/combine.h"
#include "scheduler/merge/combine/fleet.h"
#include "scheduler/merge/combine/property_tables.h"
#include "scheduler/merge/combine/sql_schema.h"
#include "scheduler/merge/combine/stored_table.h"

#define DATABASE_FILE "profile.db"

struct database {
    sqlite3 *connection;
    const struct folder_list *apps;
    /* The table that is being filled. */
    const struct table_def *table;
    struct sql_schema schema;
    sqlite3_stmt *insert;
    const char *property_source;
};

static int fail(const struct database *db, struct err *err)
{
    int system_error = sqlite3_system_errno(db->connection);

    if (sqlite3_errcode(db->connection) == SQLITE_IOERR && system_error)
        return err_set(err, "%s", strerror(system_error));
    return err_set(err, "%s", sqlite3_errmsg(db->connection));
}

static int execute(const struct database *db, const char *sql, struct err *err)
{
    return sqlite3_exec(db->connection, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : fail(db, err);
}

static void end_table(struct database *db)
{
    sqlite3_finalize(db->insert);
    db->insert = NULL;
    sql_schema_release(&db->schema);
}

static int begin_table(struct database *db, const struct table_def *table, bool keyed,
                       struct err *err)
{
    end_table(db);
    db->table = table;
    sql_schema_init(&db->schema, table, keyed);
    if (execute(db, buf_text(&db->schema.create), err) < 0)
        return -1;
    if (sqlite3_prepare_v2(db->connection, buf_text(&db->schema.insert), -1, &db->insert, NULL))
        return fail(db, err);
    return 0;
}

/* The keys stay bound for all of the application's rows. */
static const struct app_folder *begin_app(const struct database *db, size_t place)
{
    const struct app_folder *app = &db->apps->folders.items[place];

    sqlite3_bind_int64(db->insert, KEY_APP_INDEX + 1, (int64_t)place + 1);
    sqlite3_bind_text(db->insert, KEY_APP_ID + 1, app->summary.id, -1, SQLITE_STATIC);
    sqlite3_bind_int64(db->insert, KEY_ATTEMPT + 1, app->summary.attempt);
    return app;
}

static int bind_cell(sqlite3_stmt *insert, int parameter, const struct column *column,
                     const void *cell)
{
    if (cell_is_absent(column, cell))
        return sqlite3_bind_null(insert, parameter);
    switch (column->type) {
    case COLUMN_TEXT:
        return sqlite3_bind_text(insert, parameter, *(const char *const *)cell, -1, SQLITE_STATIC);
    case COLUMN_DECIMAL:
        return sqlite3_bind_double(insert, parameter,
                                   decimal_to_double(*(const struct decimal *)cell));
    default:
        return sqlite3_bind_int64(insert, parameter, *(const int64_t *)cell);
    }
}

static int insert_row(void *context, const void *row, struct err *err)
{
    const struct database *db = context;
    const struct column *columns = db->table->columns;
    const char *cell = row;

    for (size_t i = 0; i < db->table->ncolumns; cell += cell_size(&columns[i++])) {
        int parameter = db->schema.parameters[i];

        if (parameter && bind_cell(db->insert, parameter, &columns[i], cell) != SQLITE_OK)
            return fail(db, err);
    }

    int rc = sqlite3_step(db->insert) == SQLITE_DONE ? 0 : fail(db, err);

    sqlite3_reset(db->insert);
    return rc;
}

static int add_catalog_table(struct database *db, const struct table_def *table, struct err *err)
{
    int rc = begin_table(db, table, true, err);

    for (size_t i = 0; rc == 0 && i < db->apps->folders.len; i++)
        rc = stored_table_read_rows(table, begin_app(db, i), insert_row, db, err);
    return rc;
}

/* A property table's row is a name and a value. */
static int insert_property(void *context, const void *row, struct err *err)
{
    const struct database *db = context;
    const char *const *cells = row;

    return insert_row(context, &(struct long_property){cells[0], cells[1], db->property_source},
                      err);
}

static int add_property_view(const struct database *db, const char *name, struct err *err)
{
    char *sql = xasprintf("CREATE VIEW \"%s\" AS SELECT appIndex, appId, attemptId, propertyName, "
                          "propertyValue FROM properties WHERE source = '%s'",
                          name, name);
    int rc = execute(db, sql, err);

    free(sql);
    return rc;
}

static int add_properties(struct database *db, struct err *err)
{
    int rc = begin_table(db, &long_properties_table, true, err);

    if (rc == 0)
        rc = execute(db, "CREATE INDEX properties_by_name ON properties (propertyName)", err);
    for (size_t i = 0; rc == 0 && i < db->apps->folders.len; i++)
        for (const struct catalog_entry *entry = catalog; entry < catalog + catalog_len; entry++) {
            db->property_source = entry->view->table->name;
            if (rc == 0 && entry->is_properties)
                rc = stored_table_read_rows(entry->view->table, begin_app(db, i), insert_property,
                                            db, err);
        }
    return rc;
}

static int add_fleet_summary(struct database *db, struct err *err)
{
    int rc = begin_table(db, &fleet_summary_table, true, err);

    for (size_t i = 0; rc == 0 && i < db->apps->folders.len; i++) {
        struct fleet_row row = fleet_row_of(&begin_app(db, i)->summary, i + 1);

        rc = insert_row(db, &row, err);
    }
    return rc;
}

static int add_user_summary(struct database *db, struct err *err)
{
    user_list users = {0};
    int rc = begin_table(db, &user_summary_table, false, err);

    fleet_sum_users(db->apps->folders.items, db->apps->folders.len, &users);
    VEC_EACH (user, users)
        if (rc == 0)
            rc = insert_row(db, user, err);
    VEC_RELEASE(users);
    return rc;
}

static int fill(struct database *db, struct err *err)
{
    char opening[160];

    snprintf(opening, sizeof opening,
             "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -8192;"
             "BEGIN; PRAGMA user_version = %d",
             OUTPUT_FORMAT_VERSION);
    if (execute(db, opening, err) < 0 || add_fleet_summary(db, err) < 0 ||
        add_user_summary(db, err) < 0 || add_properties(db, err) < 0)
        return -1;
    for (const struct catalog_entry *entry = catalog; entry < catalog + catalog_len; entry++) {
        const struct table_def *table = entry->view->table;

        if ((entry->is_properties ? add_property_view(db, table->name, err)
                                  : add_catalog_table(db, table, err)) < 0)
            return -1;
    }
    return execute(db, "COMMIT", err);
}

static int build(const struct folder_list *apps, const char *path, struct err *err)
{
    struct database db = {.apps = apps};
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    /* Nobody else knows this name, so it needs no locks, which some network mounts lack. */
    int rc = sqlite3_open_v2(path, &db.connection, flags, "unix-none") == SQLITE_OK
                 ? fill(&db, err)
                 : fail(&db, err);

    end_table(&db);
    if (sqlite3_close(db.connection) != SQLITE_OK && rc == 0)
        rc = fail(&db, err);
    return rc;
}

/* SQLite would replay into the new database a journal that a user of the old one left. */
static int remove_journals(const char *path, struct err *err)
{
    static const char *const suffixes[] = {"-journal", "-wal", "-shm"};
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(suffixes); i++) {
        char *journal = xasprintf("%s%s", path, suffixes[i]);

        if (unlink(journal) < 0 && errno != ENOENT)
            rc = err_errno(err, "cannot remove '%s'", journal);
        free(journal);
    }
    return rc;
}

int database_write(const struct folder_list *apps, const char *profile_directory, struct err *err)
{
    char *path = path_join(profile_directory, DATABASE_FILE);
    char *partial = path_join(profile_directory, "." DATABASE_FILE ".partial");
    int rc = 0;

    if (tree_remove(partial, err) < 0 || build(apps, partial, err) < 0 ||
        remove_journals(path, err) < 0)
        rc = err_wrap(err, "cannot write '%s'", path);
    else if (rename(partial, path) < 0)
        rc = err_errno(err, "cannot write '%s'", path);
    if (rc < 0)
        unlink(partial);
    free(partial);
    free(path);
    return rc;
}
