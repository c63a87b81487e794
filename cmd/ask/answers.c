#include "cmd/ask/answers.h"

#include "cmd/ask/run_view.h"
#include "core/folder/catalog.h"
#include "scheduler/status.h"

int answer_trends(struct store *store, struct trends *trends, struct err *err)
{
    return trends_make(trends, store, &(struct trends_options){.since_ms = NO_VALUE}, err);
}

int answer_run(struct store *store, const char *name, struct printer *printer, struct err *err)
{
    struct run_view view = {0};
    struct run_key key;
    int rc = run_find(store, name, &view.texts, &key, err);

    if (rc == 0)
        rc = run_view_load(&view, store, key, err);
    if (rc == 0)
        run_view_print(&view, printer);
    run_view_release(&view);
    return rc;
}

static int add_status_table(struct store *store, struct err *err)
{
    struct status_list status = {0};
    struct guest_table guest;
    int rc = status_read(&status, store->directory, err);

    guest_table_open(&guest, store, &status_table, false);
    for (size_t i = 0; rc == 0 && i < status.rows.len; i++)
        rc = guest_table_add(&guest, &status.rows.items[i], err);
    status_release(&status);
    return rc;
}

/* Both at once, since judging the history is the costly part. */
static int add_trends_tables(struct store *store, struct err *err)
{
    struct trends trends = {0};
    struct guest_table guest;
    int rc = answer_trends(store, &trends, err);

    guest_table_open(&guest, store, &alerts_table, false);
    for (size_t i = 0; rc == 0 && i < trends.alerts.len; i++)
        rc = guest_table_add(&guest, &trends.alerts.items[i].row, err);
    guest_table_open(&guest, store, &job_trends_table, false);
    for (size_t i = 0; rc == 0 && i < trends.jobs.len; i++)
        rc = guest_table_add(&guest, &trends.jobs.items[i].row, err);
    trends_release(&trends);
    return rc;
}

static int add_folder_table(struct store *store, const struct table_def *table, struct err *err)
{
    struct folder_list apps = {0};
    struct guest_table guest;
    int rc = store_list_folders(store, true, &apps, err);

    guest_table_open(&guest, store, table, true);
    for (size_t i = 0; rc == 0 && i < apps.folders.len; i++) {
        struct run_key key = summary_key(&apps.folders.items[i].summary);

        guest.run = &key;
        rc = store_read_rows(&apps.folders.items[i], table, guest_table_add, &guest, err);
    }
    folder_list_release(&apps);
    return rc;
}

static bool is_called(const struct table_def *table, const char *name)
{
    return strcasecmp(table->name, name) == 0;
}

static int add_table(struct store *store, const char *name, struct err *err)
{
    if (is_called(&status_table, name))
        return add_status_table(store, err) < 0 ? -1 : 1;
    if (is_called(&alerts_table, name) || is_called(&job_trends_table, name))
        return add_trends_tables(store, err) < 0 ? -1 : 1;
    for (size_t i = 0; i < catalog_len; i++)
        if (is_called(catalog[i].view->table, name))
            return add_folder_table(store, catalog[i].view->table, err) < 0 ? -1 : 1;
    return 0;
}

int answer_query(struct store *store, struct user_query *query, struct printer *printer,
                 struct err *err)
{
    query->add_table = add_table;
    return query_print(store, query, printer, err);
}
