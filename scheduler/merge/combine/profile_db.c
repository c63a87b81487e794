/* profile.db. It is built under another name, and a failed build is thrown away, so it needs no
 * journal. Indexes are made before their rows, so that SQLite needs no room to sort in. */
#include <unistd.h>

#include "core/base/file.h"
#include "core/fleet/totals.h"
#include "core/folder/catalog.h"
#include "core/store/database.h"
#include "scheduler/merge/combine/combine.h"
#include "scheduler/merge/combine/property_tables.h"
#include "scheduler/merge/combine/sql_schema.h"

#define PARTIAL_FILE "." DATABASE_FILE ".partial"

struct export
{
    struct database file;
    const struct folder_list *apps;
    /* The table that is being filled. */
    const struct table_def *table;
    struct sql_schema schema;
    sqlite3_stmt *insert;
    const char *property_source;
};

static int execute(struct export *db, const char *sql, struct err *err)
{
    database_execute(&db->file, sql);
    return database_check(&db->file, err);
}

static int begin_table(struct export *db, const struct table_def *table, bool keyed,
                       struct err *err)
{
    sql_schema_release(&db->schema);
    db->table = table;
    sql_schema_init(&db->schema, table, keyed);
    database_execute(&db->file, buf_text(&db->schema.create));
    db->insert = database_prepare(&db->file, buf_text(&db->schema.insert), "");
    return database_check(&db->file, err);
}

/* The keys stay bound for all of the application's rows. */
static const struct app_folder *begin_app(struct export *db, size_t place)
{
    const struct app_folder *app = &db->apps->folders.items[place];

    sqlite3_bind_int64(db->insert, KEY_APP_INDEX + 1, (int64_t)place + 1);
    sqlite3_bind_text(db->insert, KEY_APP_ID + 1, app->summary.id, -1, SQLITE_STATIC);
    sqlite3_bind_int64(db->insert, KEY_ATTEMPT + 1, app->summary.attempt);
    return app;
}

static int insert_row(void *context, const void *row, struct err *err)
{
    struct export *db = context;
    const struct column *columns = db->table->columns;
    const char *cell = row;

    for (size_t i = 0; i < db->table->ncolumns; cell += cell_size(&columns[i++])) {
        int parameter = db->schema.parameters[i];

        if (parameter)
            database_bind_cell(&db->file, db->insert, parameter, &columns[i], cell);
    }
    database_step(&db->file, db->insert);
    return database_check(&db->file, err);
}

static int add_catalog_table(struct export *db, const struct table_def *table, struct err *err)
{
    int rc = begin_table(db, table, true, err);

    for (size_t i = 0; rc == 0 && i < db->apps->folders.len; i++)
        rc = folder_read_rows(begin_app(db, i), table, insert_row, db, err);
    return rc;
}

/* A property table's row is a name and a value. */
static int insert_property(void *context, const void *row, struct err *err)
{
    struct export *db = context;
    const char *const *cells = row;

    return insert_row(context, &(struct long_property){cells[0], cells[1], db->property_source},
                      err);
}

static int add_property_view(struct export *db, const char *name, struct err *err)
{
    char *sql = xasprintf("CREATE VIEW \"%s\" AS SELECT appIndex, appId, attemptId, propertyName, "
                          "propertyValue FROM properties WHERE source = '%s'",
                          name, name);
    int rc = execute(db, sql, err);

    free(sql);
    return rc;
}

static int add_properties(struct export *db, struct err *err)
{
    int rc = begin_table(db, &long_properties_table, true, err);

    if (rc == 0)
        rc = execute(db, "CREATE INDEX properties_by_name ON properties (propertyName)", err);
    for (size_t i = 0; rc == 0 && i < db->apps->folders.len; i++)
        for (const struct catalog_entry *entry = catalog; entry < catalog + catalog_len; entry++) {
            db->property_source = entry->view->table->name;
            if (rc == 0 && entry->is_properties)
                rc = folder_read_rows(begin_app(db, i), entry->view->table, insert_property, db,
                                      err);
        }
    return rc;
}

static int add_fleet_summary(struct export *db, struct err *err)
{
    int rc = begin_table(db, &fleet_summary_table, true, err);

    for (size_t i = 0; rc == 0 && i < db->apps->folders.len; i++) {
        struct fleet_row row = fleet_row_of(begin_app(db, i), i + 1);

        rc = insert_row(db, &row, err);
    }
    return rc;
}

static int add_user_summary(struct export *db, struct err *err)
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

static int fill(struct export *db, struct err *err)
{
    /* Its layout is still that of output format 1. */
    static const char opening[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                  "PRAGMA cache_size = -8192; BEGIN; PRAGMA user_version = 1";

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

static int build(const struct folder_list *apps, const char *directory, struct err *err)
{
    struct export db = {.apps = apps};

    database_open(&db.file, directory, PARTIAL_FILE, DATABASE_PRIVATE);

    int rc = fill(&db, err);

    sql_schema_release(&db.schema);
    database_close(&db.file);
    return rc;
}

int profile_db_write(const struct folder_list *apps, const char *profile_directory, struct err *err)
{
    char *path = path_join(profile_directory, DATABASE_FILE);
    char *partial = path_join(profile_directory, PARTIAL_FILE);
    int rc = 0;

    if (tree_remove(partial, err) < 0 || build(apps, profile_directory, err) < 0 ||
        database_remove_journals(path, err) < 0)
        rc = err_wrap(err, "cannot write '%s'", path);
    else if (rename(partial, path) < 0)
        rc = err_errno(err, "cannot write '%s'", path);
    if (rc < 0)
        unlink(partial);
    free(partial);
    free(path);
    return rc;
}
