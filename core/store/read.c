/* The reader of facts. */
#include "core/base/file.h"
#include "core/store/intake.h"

#define WHOLE_FOLDER "folder IS NOT NULL AND folder NOT IN (SELECT folder FROM damaged_folders)"

sqlite3_stmt *store_select(struct store *store, const struct table_def *table, const char *rest)
{
    return store_select_where(store, table, rest, NULL);
}

sqlite3_stmt *store_select_where(struct store *store, const struct table_def *table,
                                 const char *rest, const char *text)
{
    char *sql = schema_select(table, rest);
    sqlite3_stmt *statement = database_prepare(&store->db, sql, text ? "t" : "", text);

    free(sql);
    return statement;
}

sqlite3_stmt *store_select_run(struct store *store, const struct table_def *table, const char *rest,
                               struct run_key key)
{
    char *sql = schema_select(table, rest);
    sqlite3_stmt *statement = database_prepare(&store->db, sql, BIND_RUN(key));

    free(sql);
    return statement;
}

void store_list_texts(struct store *store, const char *sql, name_list *texts)
{
    sqlite3_stmt *rows = database_prepare(&store->db, sql, "");

    while (database_step(&store->db, rows))
        VEC_PUSH(*texts, xstrdup(text_or((const char *)sqlite3_column_text(rows, 0), "")));
}

static void add_folders(struct store *store, sqlite3_stmt *rows, struct folder_list *list)
{
    struct application row;

    while (database_step(&store->db, rows)) {
        database_read_row(rows, &applications_table, &list->texts, &row);
        if (!row.id || !row.name || !row.log_address)
            continue;

        struct app_folder *folder = VEC_ADD(list->folders);

        /* Not the interned name: a path need not be UTF-8. */
        folder->path =
            arena_printf(&list->texts.arena, "%s/%s", store->directory,
                         sqlite3_column_text(rows, (int)applications_table.ncolumns - 1));
        folder->store = store;
        memcpy(&folder->summary, &row, sizeof folder->summary);
        memcpy(&folder->traits, &row.job, sizeof folder->traits);
    }
}

int store_drop_damaged(struct store *store, struct folder_list *list, size_t first, struct err *err)
{
    size_t kept = first;

    for (size_t i = first; i < list->folders.len; i++) {
        int is_whole = store_check_folder(store, path_base_name(list->folders.items[i].path), err);

        if (is_whole < 0)
            return -1;
        if (is_whole)
            list->folders.items[kept++] = list->folders.items[i];
    }
    list->folders.len = kept;
    return store_check(store, err);
}

int store_list_folders(struct store *store, bool checks_folders, struct folder_list *list,
                       struct err *err)
{
    size_t first = list->folders.len;

    add_folders(store,
                store_select(store, &applications_table, "FROM applications WHERE " WHOLE_FOLDER),
                list);
    if (checks_folders && store_drop_damaged(store, list, first, err) < 0)
        return -1;
    folder_list_settle(list);
    return store_check(store, err);
}

int store_find_folder(struct store *store, struct run_key key, struct folder_list *list,
                      struct err *err)
{
    size_t first = list->folders.len;

    add_folders(store,
                store_select_run(store, &applications_table,
                                 "FROM applications" WHERE_RUN " AND " WHOLE_FOLDER, key),
                list);
    return store_drop_damaged(store, list, first, err) < 0 ? -1 : list->folders.len > first;
}

bool store_has_folders(struct store *store)
{
    return database_run(&store->db,
                        database_prepare(
                            &store->db, "SELECT 1 FROM applications WHERE " WHOLE_FOLDER, "")) == 1;
}

int store_read_rows(const struct app_folder *run, const struct table_def *table, row_visitor *visit,
                    void *context, struct err *err)
{
    if (!schema_find(table))
        return folder_read_rows(run, table, visit, context, err);

    struct store *store = run->store;
    char *rest = xasprintf("FROM %s" WHERE_RUN " ORDER BY rowNumber", table->name);
    sqlite3_stmt *rows = store_select_run(store, table, rest, summary_key(&run->summary));
    void *row = xmalloc(table->row_size);
    int rc = 0;

    while (rc == 0 && database_step(&store->db, rows)) {
        database_read_row(rows, table, NULL, row);
        rc = visit(context, row, err);
    }
    sqlite3_reset(rows);
    free(row);
    free(rest);
    return rc < 0 ? -1 : store_check(store, err);
}

#define DEFINE_KEEPER(list, row_type, COLUMNS, heading, sentence) \
    static int keep_##list(void *context, const void *row, struct err *err) \
    { \
        struct facts *facts = context; \
\
        (void)err; \
        row_keep(&list##_table, VEC_ADD(facts->list), row, &facts->texts); \
        return 0; \
    }
#define LOAD_LIST(list, row_type, COLUMNS, heading, sentence) \
    if (store_read_rows(run, &list##_table, keep_##list, facts, err) < 0) \
        return -1;

FACT_TABLES(DEFINE_KEEPER)

int store_load_facts(const struct app_folder *run, struct facts *facts, struct err *err)
{
    facts->app = summary_app(&run->summary);
    FACT_TABLES(LOAD_LIST)
    return 0;
}

int store_load_settings(const struct app_folder *run, struct properties *settings,
                        struct intern_pool *texts, struct err *err)
{
    struct store *store = run->store;
    sqlite3_stmt *rows = store_select_run(store, &settings_table, "FROM settings" WHERE_RUN,
                                          summary_key(&run->summary));
    struct property row;

    while (database_step(&store->db, rows)) {
        database_read_row(rows, &settings_table, NULL, &row);
        properties_set(settings, texts, str_of(text_or(row.name, "")),
                       str_of(text_or(row.value, "")));
    }
    return store_check(store, err);
}
