#include "core/folder/driver_folder.h"

#include <unistd.h>

#include "core/advice/tuner/tuner.h"
#include "core/base/file.h"

static int write_table(const struct driver_log *log, const char *folder, struct table_style style,
                       struct buf *report, struct err *err)
{
    struct table_writer out;

    style.with_app_index = false; /* a driver log belongs to no application */
    table_writer_open(&out, &unsupported_operators_table, folder, OUTFILE_STAGED, style, report);
    VEC_EACH (row, log->operators)
        table_add(SINK_OF(&out, unsupported_operator), row);
    return table_writer_close(&out, err);
}

static int fill_folder(const struct driver_log *log, const char *folder,
                       const struct profile_options *options, bool tune, struct err *err)
{
    struct outfile report;

    outfile_init(&report, folder, "driver.log", OUTFILE_STAGED);

    int status = write_table(log, folder, options->style, &report.buf, err);

    if (status == 0 && tune) {
        buf_add_text(&report.buf, "\n### A. Recommended Configuration ###\n");
        status = tuner_advise_driver_log(log, options, folder, &report.buf, err);
    }
    if (status == 0)
        return outfile_commit(&report, err);
    outfile_abandon(&report);
    return -1;
}

int driver_folder_write(const char *driver_log_path, const char *profile_directory,
                        const struct profile_options *options, bool tune, struct err *err)
{
    struct driver_log log = {0};
    char *staged = xasprintf("%s/.driver.%ld", profile_directory, (long)getpid());
    char *published = path_join(profile_directory, "driver");
    int status = 0;

    if (driver_log_read(&log, driver_log_path, err) < 0 || tree_remove(staged, err) < 0 ||
        directory_make(staged, err) < 0 || fill_folder(&log, staged, options, tune, err) < 0 ||
        directory_publish(staged, published, err) < 0) {
        struct err ignored;

        (void)tree_remove(staged, &ignored);
        status = -1;
    }
    driver_log_release(&log);
    free(staged);
    free(published);
    return status;
}
