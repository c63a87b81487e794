/* A sweep goes in rounds, and nearly always in one. Another follows if a chosen file was no event
 * log and a spare takes its place, or if a copy that had lost turns out to be the best after all.
 */
#include "scheduler/sweep.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/hash.h"
#include "scheduler/interrupt.h"
#include "scheduler/manifest.h"
#include "scheduler/publish.h"

enum task_state {
    TASK_LEFT_OUT,
    TASK_WAITING,
    TASK_PROFILED, /* the folder is its own, or a better copy's */
    TASK_SKIPPED,
    TASK_FAILED,
};

struct task {
    const struct log *log;
    enum task_state state;
    bool is_unchanged, was_read_again;
    const char *reason;         /* if skipped or failed */
    struct manifest_entry held; /* what the log was found to hold */
};

struct sweep {
    const struct sweep_options *options;
    const log_list *logs;
    VEC(struct task) tasks; /* one for each log */
    log_refs spare;
    size_t nspare_used, nskipped;
    struct publisher publisher;
    struct manifest manifest;
    struct intern_pool texts;
};

/* NO_VALUE for a log that may change unnoticed, such as standard input. */
static int64_t stamp_of(const struct sweep *sweep, const struct log *log)
{
    uint64_t fingerprint = log_fingerprint(log);

    return fingerprint ? (int64_t)(hash_combine(sweep->options->options_hash, fingerprint) >> 1)
                       : NO_VALUE;
}

static void skip(struct sweep *sweep, struct task *task, const char *reason)
{
    task->state = TASK_SKIPPED;
    task->reason = reason;
    sweep->nskipped++;
}

static const struct app_folder *folder_of(struct sweep *sweep, const struct task *task)
{
    return publisher_find(&sweep->publisher, task->held.app_id, task->held.attempt);
}

static bool was_made_from(const struct app_folder *folder, const struct task *task)
{
    return folder && text_equal(folder->summary.log_address, task->log->address);
}

/* Settles a waiting task from its entry in the manifest, if that is enough. */
static void recall(struct sweep *sweep, struct task *task, const struct manifest_entry *entry)
{
    task->held = *entry;
    if (entry->skip_reason) {
        if (!task->log->named)
            skip(sweep, task, entry->skip_reason);
    } else if (entry->latest_start_ms < sweep->options->filters.started_since_ms) {
        task->state = TASK_LEFT_OUT;
    } else if (entry->app_id) {
        const struct app_folder *folder = folder_of(sweep, task);

        if (folder)
            task->state = TASK_PROFILED;
        if (was_made_from(folder, task))
            publisher_confirm(&sweep->publisher, folder);
    }
    task->is_unchanged = task->state == TASK_PROFILED || task->state == TASK_SKIPPED;
}

static void admit(struct sweep *sweep, const struct log *log)
{
    struct task *task = &sweep->tasks.items[log - sweep->logs->items];
    const struct manifest_entry *entry = manifest_find(&sweep->manifest, log->address);

    task->state = log->problem ? TASK_FAILED : TASK_WAITING;
    task->reason = log->problem;
    if (log->problem && !log->named)
        skip(sweep, task, log->problem);
    if (log->problem || !entry)
        return;
    if (entry->stamp == NO_VALUE || entry->stamp != stamp_of(sweep, log))
        manifest_forget(&sweep->manifest, log->address);
    else if (sweep->options->incremental)
        recall(sweep, task, entry);
}

static void admit_spares(struct sweep *sweep)
{
    while (sweep->nspare_used < MIN(sweep->nskipped, sweep->spare.len))
        admit(sweep, sweep->spare.items[sweep->nspare_used++]);
}

/* A copy loses for good only to a folder that stays. The winner's log may since have changed. */
static void readmit_best_copies(struct sweep *sweep)
{
    VEC_EACH (task, sweep->tasks) {
        if (task->state != TASK_PROFILED || task->was_read_again ||
            was_made_from(folder_of(sweep, task), task))
            continue;

        struct summary copy = {.log_address = task->log->address,
                               .id = task->held.app_id,
                               .attempt = task->held.attempt,
                               .has_end = task->held.has_end,
                               .events = task->held.events};

        if (publisher_wants(&sweep->publisher, &copy))
            *task = (struct task){.log = task->log, .state = TASK_WAITING, .was_read_again = true};
    }
}

static int publish(struct sweep *sweep, struct task *task, const struct summary *summary,
                   const char *staged, struct err *err)
{
    if (publisher_offer(&sweep->publisher, summary, staged, err) < 0)
        return -1;
    task->state = TASK_PROFILED;
    task->held.latest_start_ms = summary->start_ms;
    task->held.app_id = summary->id;
    task->held.attempt = summary->attempt;
    task->held.app_name = summary->name;
    task->held.has_end = summary->has_end;
    task->held.events = summary->events;
    return 0;
}

static int on_result(void *context, void *owner, const struct message *result, const char *staged,
                     struct err *err)
{
    struct sweep *sweep = context;
    struct task *task = owner;
    struct summary summary;

    task->held = (struct manifest_entry){.log_address = task->log->address,
                                         .stamp = stamp_of(sweep, task->log)};
    task->state = TASK_FAILED;
    switch (result->kind) {
    case MESSAGE_PROFILED:
        if (summary_decode(result->text, &sweep->texts, &summary, err) < 0) {
            task->reason = intern(&sweep->texts, str_of(err->message));
            return 0;
        }
        if (publish(sweep, task, &summary, staged, err) < 0) {
            task->reason = intern(&sweep->texts, str_of(err->message));
            return -1;
        }
        break;
    case MESSAGE_TOO_EARLY:
        task->state = TASK_LEFT_OUT;
        task->held.latest_start_ms = sweep->options->filters.started_since_ms - 1;
        break;
    case MESSAGE_SKIPPED:
        task->held.skip_reason = intern(&sweep->texts, result->text);
        skip(sweep, task, task->held.skip_reason);
        break;
    default:
        task->reason = intern(&sweep->texts, result->text);
        return result->kind == MESSAGE_UNWRITABLE ? err_set(err, "%s", task->reason) : 0;
    }
    return manifest_record(&sweep->manifest, &task->held, err);
}

static bool is_any_waiting(const struct sweep *sweep)
{
    VEC_EACH (task, sweep->tasks)
        if (task->state == TASK_WAITING)
            return true;
    return false;
}

static enum pool_end run_round(struct sweep *sweep, struct pool_work *work, struct err *err)
{
    VEC(struct pool_job) jobs = {0};
    enum pool_end end = POOL_FAILED;

    VEC_EACH (task, sweep->tasks)
        if (task->state == TASK_WAITING)
            VEC_PUSH(jobs, (struct pool_job){task->log, task});
    work->jobs = jobs.items;
    work->njobs = jobs.len;
    if (manifest_save(&sweep->manifest, err) == 0)
        end = jobs.len ? pool_run(&sweep->options->pool, work, err) : POOL_FINISHED;
    VEC_RELEASE(jobs);
    return end;
}

static enum pool_end run_rounds(struct sweep *sweep, const char *staging_directory, struct err *err)
{
    struct pool_work work = {.staging_directory = staging_directory,
                             .started_since_ms = sweep->options->filters.started_since_ms,
                             .timeout_from_ms = clock_now_ms(),
                             .on_result = on_result,
                             .context = sweep};
    enum pool_end end;

    while ((end = run_round(sweep, &work, err)) == POOL_FINISHED) {
        admit_spares(sweep);
        readmit_best_copies(sweep);
        if (!is_any_waiting(sweep))
            break;
    }
    return end;
}

static void report_profiled(struct sweep *sweep, const struct task *task, struct text_map *listed,
                            struct sweep_result *result)
{
    const struct app_folder *folder = folder_of(sweep, task);
    struct status_row row = {task->log->address, STATUS_SUCCESS,      task->held.app_id,
                             task->held.attempt, task->held.app_name, folder->summary.remarks};

    if (!was_made_from(folder, task))
        status_mark_as_copy(&result->status, &row, folder->summary.log_address);
    status_add(&result->status, row);
    if (!text_map_get(listed, str_of(folder->path))) {
        text_map_put(listed, str_of(folder->path), sweep);
        folder_list_add_copy(&result->apps, folder);
    }
}

static void report(struct sweep *sweep, struct sweep_result *result, const struct err *why_stopped)
{
    struct text_map listed = {0};

    VEC_EACH (task, sweep->tasks) {
        result->nunchanged += task->is_unchanged;
        if (task->state == TASK_WAITING)
            task->reason = arena_printf(&sweep->texts.arena, "not read: %s", why_stopped->message);
        if (task->state == TASK_LEFT_OUT)
            result->nleft_out++;
        else if (task->state == TASK_PROFILED && folder_of(sweep, task))
            report_profiled(sweep, task, &listed, result);
        else
            status_add(&result->status,
                       (struct status_row){
                           .log_address = task->log->address,
                           .status = task->state == TASK_SKIPPED ? STATUS_SKIPPED : STATUS_FAILURE,
                           .attempt = NO_VALUE,
                           .description = text_or(task->reason, why_stopped->message)});
    }
    status_settle(&result->status);
    text_map_release(&listed);
}

struct pruning {
    struct publisher *publisher;
    struct text_map discovered;
};

static bool is_still_of_use(void *context, const struct manifest_entry *entry)
{
    struct pruning *pruning = context;

    if (text_map_get(&pruning->discovered, str_of(entry->log_address)))
        return true;

    const struct app_folder *folder =
        entry->app_id ? publisher_find(pruning->publisher, entry->app_id, entry->attempt) : NULL;

    return folder && text_equal(folder->summary.log_address, entry->log_address);
}

/* Night after night, logs are renamed and expire. Only those that still have a folder are kept in
 * mind, since another run may be given them again. */
static void prune_manifest(struct sweep *sweep)
{
    struct pruning pruning = {.publisher = &sweep->publisher};

    VEC_EACH (task, sweep->tasks)
        text_map_put(&pruning.discovered, str_of(task->log->address), task);
    manifest_retain(&sweep->manifest, is_still_of_use, &pruning);
    text_map_release(&pruning.discovered);
}

/* The first failure is the one to tell of. */
static void write_records(struct sweep *sweep, const struct output *output,
                          struct sweep_result *result, struct err *err)
{
    struct err failure;

    /* What stopped workers have left may be all that fills the disk. */
    if (result->end != POOL_FINISHED && tree_remove(output->staging, &failure) == 0)
        directory_make(output->staging, &failure);
    if ((status_write(&result->status, output->directory, sweep->options->raw_csv, &failure) < 0 ||
         manifest_save(&sweep->manifest, &failure) < 0) &&
        result->end != POOL_FAILED) {
        result->end = POOL_FAILED;
        *err = failure;
    }
}

void sweep_run(const struct sweep_options *options, const log_list *logs,
               const struct output *output, struct sweep_result *result, struct err *err)
{
    struct sweep sweep = {
        .options = options, .logs = logs, .publisher.directory = output->directory};
    log_refs chosen = {0};

    interrupt_defer(true);
    err->message[0] = '\0';
    VEC_EACH (log, *logs)
        VEC_PUSH(sweep.tasks, (struct task){.log = log, .state = TASK_LEFT_OUT});
    result->end =
        manifest_load(&sweep.manifest, output->directory, err) < 0 ? POOL_FAILED : POOL_FINISHED;
    filter_logs(&options->filters, logs, &chosen, &sweep.spare);
    VEC_EACH (log, chosen)
        admit(&sweep, *log);
    if (result->end == POOL_FINISHED)
        result->end = run_rounds(&sweep, output->staging, err);
    if (result->end == POOL_FINISHED && options->incremental)
        prune_manifest(&sweep);
    report(&sweep, result, err);
    write_records(&sweep, output, result, err);
    interrupt_defer(false);

    VEC_RELEASE(chosen);
    VEC_RELEASE(sweep.spare);
    manifest_release(&sweep.manifest);
    publisher_release(&sweep.publisher);
    intern_release(&sweep.texts);
    VEC_RELEASE(sweep.tasks);
}

void sweep_result_release(struct sweep_result *result)
{
    status_release(&result->status);
    folder_list_release(&result->apps);
}
