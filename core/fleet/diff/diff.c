/* Pairs the applications, and then compares one pair at a time, so that memory follows the largest
 * application and not their number. */
#include "core/fleet/diff/diff.h"

#include "core/fleet/diff/rows.h"
#include "core/fleet/jobs/jobs.h"

struct diff {
    struct run_list base, current;
    run_pair_list pairs;
    struct diff_output out;
};

/* Steps back from `*run` through its job's runs to the first with a whole folder, or to NULL. */
static int skip_to_whole(struct store *store, const struct job_run **run, struct err *err)
{
    for (; *run; *run = (*run)->previous) {
        int is_whole =
            (*run)->clues.folder ? store_check_folder(store, (*run)->clues.folder, err) : 0;

        if (is_whole)
            return MIN(is_whole, 0);
    }
    return 0;
}

static int pair_latest_runs(struct diff *diff, struct diff_side side, struct err *err)
{
    if (runs_load(&diff->current, side.store, err) < 0)
        return -1;
    jobs_assign(&diff->current);
    VEC_EACH (run, diff->current.runs) {
        struct run_pair pair = {.current = run};

        if (!run->is_latest || run->clues.start_ms < side.since_ms)
            continue;
        if (skip_to_whole(side.store, &pair.current, err) < 0)
            return -1;
        if (!pair.current)
            continue;
        pair.base = pair.current->previous;
        if (skip_to_whole(side.store, &pair.base, err) < 0)
            return -1;
        pair.match = pair.base ? pair.current->match : NULL;
        VEC_PUSH(diff->pairs, pair);
    }
    return 0;
}

static int pair_apps(struct diff *diff, struct diff_side base, struct diff_side current,
                     struct err *err)
{
    if (!base.store)
        return pair_latest_runs(diff, current, err);
    if (runs_load_whole(&diff->base, base.store, base.since_ms, err) < 0 ||
        runs_load_whole(&diff->current, current.store, current.since_ms, err) < 0)
        return -1;
    runs_pair_sides(&diff->pairs, &diff->base, &diff->current);
    return 0;
}

static int find_folder(struct store *store, const struct job_run *run, struct folder_list *list,
                       struct err *err)
{
    return run ? store_find_folder(store, run_key_of(run), list, err) : 0;
}

static int add_pair(struct diff *diff, const struct run_pair *pair, struct err *err)
{
    struct store *base_store = diff->base.store ? diff->base.store : diff->current.store;
    struct folder_list base = {0}, current = {0};
    int rc = 0;

    if (find_folder(base_store, pair->base, &base, err) < 0 ||
        find_folder(diff->current.store, pair->current, &current, err) < 0)
        rc = -1;
    else if (base.folders.len || current.folders.len)
        rc = diff_add_pair(
            &diff->out,
            &(struct folder_pair){base.folders.items, current.folders.items, pair->match}, err);
    folder_list_release(&base);
    folder_list_release(&current);
    return rc;
}

static void open_tables(struct diff_output *out, const char *directory)
{
    struct table_style style = {.raw_csv = out->options->style.raw_csv};

    for (size_t i = 0; i < NDIFF_TABLES; i++)
        table_writer_open(&out->tables[i], diff_tables[i], directory, OUTFILE_STAGED, style, NULL);
}

/* `rc` is the result so far, whose error stays. */
static int close_tables(struct diff_output *out, int rc, struct err *err)
{
    struct err later;

    for (size_t i = 0; i < NDIFF_TABLES; i++)
        if (table_writer_close(&out->tables[i], rc == 0 ? err : &later) < 0)
            rc = -1;
    return rc;
}

static int write_tables(void *context, const char *directory, struct err *err)
{
    struct diff *diff = context;
    int rc = 0;

    open_tables(&diff->out, directory);
    for (size_t i = 0; rc == 0 && i < diff->pairs.len; i++)
        rc = add_pair(diff, &diff->pairs.items[i], err);
    return close_tables(&diff->out, rc, err);
}

int diff_tell_pair(const struct app_folder *base, const struct app_folder *current,
                   const char *directory, const struct diff_options *options, FILE *terminal,
                   struct err *err)
{
    struct diff_output out = {.options = options};

    open_tables(&out, directory);

    int rc = close_tables(
        &out, diff_add_pair(&out, &(struct folder_pair){base, current, MATCH_GIVEN}, err), err);

    if (rc == 0)
        diff_summary_print(&out.summary, terminal);
    diff_summary_release(&out.summary);
    return rc;
}

int diff_write(struct diff_side base, struct diff_side current, const char *profile_directory,
               const struct diff_options *options, FILE *terminal, bool *regressed, struct err *err)
{
    struct diff diff = {.out.options = options};
    int rc = pair_apps(&diff, base, current, err);

    if (rc == 0)
        rc = directory_replace(profile_directory, DIFF_DIRECTORY, write_tables, &diff, err);
    if (rc == 0 && terminal)
        diff_summary_print(&diff.out.summary, terminal);
    *regressed = diff.out.regressed;
    diff_summary_release(&diff.out.summary);
    VEC_RELEASE(diff.pairs);
    runs_release(&diff.base);
    runs_release(&diff.current);
    return rc;
}
