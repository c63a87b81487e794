#include "cmd/tuning_summary.h"

#include "core/advice/tuner/tuner.h"
#include "core/base/file.h"
#include "core/folder/catalog.h"
#include "core/store/store.h"
#include "core/table/text.h"

#define SUMMARY_FILE_NAME "tuning_summary.log"

/* The lines from `heading` to the next empty one, indented. */
static void add_part(struct buf *out, const char *advice, const char *heading, const char *if_none)
{
    char *whole_line = xasprintf("\n%s\n", heading);
    const char *line = strstr(advice, whole_line);

    if (!line)
        buf_printf(out, "\t%s\n\t- %s\n", heading, if_none);
    while (line && line[0] && line[1] && line[1] != '\n') {
        const char *end = strchrnul(++line, '\n');

        buf_printf(out, "\t%.*s\n", (int)(end - line), line);
        line = end;
    }
    free(whole_line);
}

static int add_application(struct buf *out, const struct app_folder *app, struct err *err)
{
    char *path = path_join(app->path, REPORT_FILE);
    struct buf report = {0};
    int rc = file_read(path, &report, err);
    const char *advice = text_or(strstr(buf_text(&report), "\n" TUNER_HEADING "\n"), "");

    buf_add_text(out, "App ID: ");
    text_add_one_line(out, str_of(app->summary.id));
    buf_add_char(out, '\n');
    add_part(out, advice, TUNER_SETTINGS_HEADING, "No recommendations");
    add_part(out, advice, TUNER_COMMENTS_HEADING, "No comments");
    buf_release(&report);
    free(path);
    return rc;
}

int tuning_summary_write(const char *folder, FILE *terminal, struct err *err)
{
    char *directory = path_join(folder, PROFILE_DIRECTORY);
    struct folder_list apps = {0};
    struct outfile out;
    struct store store;
    int rc = store_open_to_read(&store, directory, err) < 0
                 ? -1
                 : store_list_folders(&store, false, &apps, err);

    outfile_init(&out, folder, SUMMARY_FILE_NAME, OUTFILE_ATOMIC);
    buf_add_text(&out.buf, "### Recommended configurations ###\n");
    for (size_t i = 0; rc == 0 && i < apps.folders.len; i++)
        rc = add_application(&out.buf, &apps.folders.items[i], err);
    if (rc == 0 && terminal)
        fprintf(terminal, "\n%s", buf_text(&out.buf));
    if (rc == 0)
        rc = outfile_commit(&out, err);
    outfile_abandon(&out);
    folder_list_release(&apps);
    store_close(&store);
    free(directory);
    return rc;
}
