/* index.html: the applications of an output, their costliest findings, and the logs that failed. */
#include "core/advice/findings/findings.h"
#include "core/base/file.h"
#include "core/render/assets.h"
#include "core/render/page.h"
#include "core/render/shortlist.h"
#include "core/store/store.h"
#include "core/table/writer.h"
#include "scheduler/merge/site.h"
#include "scheduler/status.h"

/* The findings come from the applications with the most at stake, so few folders are read. */
#define APPS_WITH_FINDINGS 100
#define FINDINGS_PER_APP 30
#define MAX_FAILURES 5000

/* clang-format off */
#define FLEET_APP_COLUMNS(X) \
    SUMMARY_COLUMNS(X) \
    X(TEXT, page, "page", "text", "Its page, as a relative URL; empty if it has none")

#define FLEET_FINDING_COLUMNS(X) \
    FINDING_COLUMNS(X) \
    X(INT, app_index, APP_INDEX_COLUMN, "id", "The application's place in the list, from 1")
/* clang-format on */

TABLE_ROW(fleet_app, FLEET_APP_COLUMNS);
TABLE_ROW(fleet_finding, FLEET_FINDING_COLUMNS);
TABLE_DEFINE(site_apps_table, fleet_app, FLEET_APP_COLUMNS, .name = "fleet");
TABLE_DEFINE(site_findings_table, fleet_finding, FLEET_FINDING_COLUMNS, .name = "fleet_findings");

/* The rows of a CSV file on their way into the page. */
struct copy {
    struct page *page;
    size_t seen;
    int64_t app_index;
};

static void add_url_path(struct buf *url, const char *path)
{
    static const char safe[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._/";

    while (*path) {
        size_t len = strspn(path, safe);

        buf_add(url, path, len);
        path += len;
        if (*path)
            buf_printf(url, "%%%02X", (unsigned char)*path++);
    }
}

/* The way from `site`, which is absolute and ends with a slash, to the page of `folder`. NULL if
 * there is no such page. */
static const char *page_url(struct buf *url, const char *site, const char *folder)
{
    char *path = path_join(folder, PAGE_FILE), *target = realpath(path, NULL);
    size_t shared = 0;

    free(path);
    if (!target)
        return NULL;
    for (size_t i = 0; site[i] && site[i] == target[i]; i++)
        if (site[i] == '/')
            shared = i + 1;
    buf_reset(url);
    for (const char *at = site + shared; (at = strchr(at, '/')); at++)
        buf_add_text(url, "../");
    add_url_path(url, target + shared);
    free(target);
    return buf_text(url);
}

static int add_apps(struct page *page, const struct folder_list *apps,
                    const char *profile_directory, struct err *err)
{
    char *directory = realpath(profile_directory, NULL);

    if (!directory)
        return err_errno(err, "cannot find '%s'", profile_directory);

    char *site = xasprintf("%s/", directory);
    struct buf url = {0};

    page_begin_table(page, &site_apps_table);
    VEC_EACH (folder, apps->folders) {
        struct fleet_app row;

        memcpy(&row, &folder->summary, sizeof folder->summary);
        row.page = page_url(&url, site, folder->path);
        page_add_row(page, &row);
    }
    page_end_table(page, apps->folders.len);
    buf_release(&url);
    free(site);
    free(directory);
    return 0;
}

static int copy_finding(void *context, const void *finding, struct err *err)
{
    struct copy *copy = context;
    struct fleet_finding row = {.app_index = copy->app_index};

    (void)err;
    memcpy(&row, finding, sizeof(struct finding));
    if (copy->seen++ < FINDINGS_PER_APP)
        page_add_row(copy->page, &row);
    return 0;
}

static int64_t stake(const struct summary *app)
{
    return shortlist_weight(app->top_finding != NULL, app->core_cost_ms);
}

static int add_findings(struct page *page, const struct folder_list *apps, struct err *err)
{
    struct shortlist list = {0};

    VEC_EACH (folder, apps->folders)
        shortlist_offer(&list, stake(&folder->summary));
    shortlist_close(&list, APPS_WITH_FINDINGS);
    page_begin_table(page, &site_findings_table);
    VEC_EACH (folder, apps->folders) {
        struct copy copy = {page, .app_index = folder - apps->folders.items + 1};

        if (shortlist_takes(&list, stake(&folder->summary)) &&
            store_read_rows(folder, &findings_table, copy_finding, &copy, err) < 0)
            return -1;
    }
    page_end_table(page, page->nrows);
    return 0;
}

static int copy_failure(void *context, const void *row, struct err *err)
{
    const struct status_row *log = row;
    struct copy *copy = context;

    (void)err;
    if (text_equal(log->status, STATUS_FAILURE) && copy->seen++ < MAX_FAILURES)
        page_add_row(copy->page, row);
    return 0;
}

static int add_failures(struct page *page, const char *profile_directory, bool raw_csv,
                        struct err *err)
{
    struct copy copy = {.page = page};

    page_begin_table(page, &status_table);
    if (table_read(&status_table, profile_directory, raw_csv, copy_failure, &copy, err) < 0)
        return -1;
    page_end_table(page, copy.seen);
    return 0;
}

int site_write_fleet(const struct folder_list *apps, const char *profile_directory, struct err *err)
{
    static const struct page_template template = {asset_fleet_html, asset_fleet_js};
    bool raw_csv = apps->folders.len && apps->folders.items[0].summary.raw_csv == 1;
    struct page page;

    page_open(&page, &template, "Spark applications", profile_directory, OUTFILE_ATOMIC);
    if (add_apps(&page, apps, profile_directory, err) < 0 || add_findings(&page, apps, err) < 0 ||
        add_failures(&page, profile_directory, raw_csv, err) < 0) {
        outfile_abandon(&page.file);
        return -1;
    }
    return page_commit(&page, err);
}
