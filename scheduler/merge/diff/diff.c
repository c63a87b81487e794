/* Pairs the applications, and then compares one pair at a time, so that memory follows the largest
 * application and not their number. */
#include "scheduler/merge/diff/diff.h"

#include "core/base/file.h"
#include "scheduler/merge/diff/rows.h"

static int pair_apps(run_pair_list *pairs, const struct folder_list *base,
                     const struct folder_list *current, struct err *err)
{
    run_list base_runs = {0}, current_runs = {0};
    int rc = 0;

    if ((base && runs_load(&base_runs, base, err) < 0) ||
        runs_load(&current_runs, current, err) < 0)
        rc = -1;
    else if (base)
        runs_pair_sides(pairs, &base_runs, &current_runs);
    else
        runs_pair_latest(pairs, &current_runs);
    VEC_RELEASE(base_runs);
    VEC_RELEASE(current_runs);
    return rc;
}

static int write_tables(struct diff_output *out, const run_pair_list *pairs, const char *directory,
                        struct err *err)
{
    struct table_style style = {.raw_csv = out->options->style.raw_csv};
    struct err later;
    int rc = 0;

    for (size_t i = 0; i < NDIFF_TABLES; i++)
        table_writer_open(&out->tables[i], diff_tables[i], directory, OUTFILE_STAGED, style, NULL);
    for (size_t i = 0; rc == 0 && i < pairs->len; i++)
        rc = diff_add_pair(out, &pairs->items[i], err);
    for (size_t i = 0; i < NDIFF_TABLES; i++)
        if (table_writer_close(&out->tables[i], rc == 0 ? err : &later) < 0)
            rc = -1;
    return rc;
}

int diff_write(const struct folder_list *base, const struct folder_list *current,
               const char *profile_directory, const struct diff_options *options, FILE *terminal,
               bool *regressed, struct err *err)
{
    char *staged = path_join(profile_directory, "." DIFF_DIRECTORY ".partial");
    char *path = path_join(profile_directory, DIFF_DIRECTORY);
    struct diff_output out = {.options = options};
    run_pair_list pairs = {0};
    struct err ignored;
    int rc = 0;

    if (pair_apps(&pairs, base, current, err) < 0 || tree_remove(staged, err) < 0 ||
        directory_make(staged, err) < 0 || write_tables(&out, &pairs, staged, err) < 0 ||
        directory_publish(staged, path, err) < 0) {
        tree_remove(staged, &ignored);
        rc = err_wrap(err, "cannot make " DIFF_DIRECTORY "/");
    } else if (terminal) {
        diff_summary_print(&out.summary, terminal);
    }
    *regressed = out.regressed;
    diff_summary_release(&out.summary);
    VEC_RELEASE(pairs);
    free(path);
    free(staged);
    return rc;
}
