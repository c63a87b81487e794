/* An earlier output, through the CSV and summary readers, the migration, the store and every report
 * that is made from them. After a byte that picks the report, a line "== NAME" or "== FOLDER/NAME"
 * starts each file. */
#include "core/fleet/jobs/jobs.h"
#include "core/folder/migrate.h"
#include "core/render/site.h"
#include "scheduler/merge/combine/combine.h"
#include "scheduler/status.h"
#include "tests/fuzz/fuzz.h"

#define FILE_MARK "\n== "
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyz_."

static const struct table_style style = {.text_rows = 3};

static void unpack_file(struct str section)
{
    struct str heading = fuzz_take_line(&section);
    char *path = xasprintf("%.*s", (int)MIN(heading.len, 100), heading.at);
    const char *name =
        path + (text_starts_with(path, "1/") || text_starts_with(path, "2/") ? 2 : 0);

    if (strspn(name, NAME_BYTES) == strlen(name) && name[0] && name[0] != '.')
        fuzz_write_file(path, section);
    free(path);
}

static void unpack(struct str input)
{
    const char *end = input.at + input.len;
    const char *mark = memmem(input.at, input.len, FILE_MARK, strlen(FILE_MARK));
    struct err err;

    REQUIRE(directory_make("1", &err) == 0 && directory_make("2", &err) == 0, "%s", err.message);
    while (mark) {
        const char *start = mark + strlen(FILE_MARK);

        mark = memmem(start, (size_t)(end - start), FILE_MARK, strlen(FILE_MARK));
        unpack_file(str_between(start, mark ? mark : end));
    }
}

static int read_bookkeeping(const struct folder_list *apps, FILE *terminal, struct err *err)
{
    struct status_list status = {0};
    int rc = status_read(&status, ".", err);

    (void)terminal;
    status_settle(&status);
    status_release(&status);
    return rc < 0 ? -1 : fleet_page_write(apps, &(struct unread_logs){0}, ".", err);
}

static int write_combined(const struct folder_list *apps, FILE *terminal, struct err *err)
{
    return combine_write(apps, ".", style, terminal, err);
}

static int write_compare(const struct folder_list *apps, FILE *terminal, struct err *err)
{
    (void)terminal;
    return apps->folders.len < 2 ? 0 : compare_write(apps, ".", style, err);
}

static int write_database(const struct folder_list *apps, FILE *terminal, struct err *err)
{
    (void)terminal;
    return database_write(apps, ".", err);
}

static int write_diff(const struct folder_list *apps, FILE *terminal, struct err *err)
{
    const struct diff_options options = {
        .noise_percent = 20, .noise_ms = 2000, .regression_percent = 10, .style = style};
    bool regressed;

    if (diff_write((struct diff_side){0}, (struct diff_side){apps->folders.items->store, NO_VALUE},
                   ".", &options, terminal, &regressed, err) < 0)
        return -1;
    return diff_page_write(
        NULL, &(struct diff_page_side){".", apps->folders.items->store, .keeps_folders = true},
        &options, ".", err);
}

void fuzz_one(struct str input)
{
    static int (*const reports[])(const struct folder_list *, FILE *, struct err *) = {
        read_bookkeeping, write_combined, write_compare, write_database, write_diff};
    unsigned selector = fuzz_take_selector(&input);
    FILE *terminal = fopen("/dev/null", "w");
    struct folder_list apps = {0};
    struct store store;
    struct err err = {0};

    REQUIRE(terminal, "cannot open /dev/null");
    unpack(input);
    if (fuzz_succeeded(fleet_open(&store, ".", &err), &err) &&
        fuzz_succeeded(store_list_folders(&store, true, &apps, &err), &err) && apps.folders.len)
        fuzz_succeeded(reports[selector % ARRAY_LEN(reports)](&apps, terminal, &err), &err);
    VEC_EACH (folder, apps.folders)
        fuzz_succeeded(folder_migrate(folder, &store.cleaned_secrets, &err), &err);
    folder_list_release(&apps);
    store_close(&store);
    fclose(terminal);
}
