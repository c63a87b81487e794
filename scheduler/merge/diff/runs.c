#include "scheduler/merge/diff/runs.h"

#include "core/base/hash.h"
#include "core/facts/shape.h"
#include "core/folder/load_facts.h"

static bool is_default_name(const char *name)
{
    return !name || !*name || is_shell_name(name) || text_equal(name, "Databricks Shell") ||
           text_starts_with(name, "Hive on Spark");
}

static void add_to_sketch(struct job_run *run, uint64_t hash)
{
    size_t place = run->sketch_len;

    while (place > 0 && run->sketch[place - 1] > hash)
        place--;
    if (place == SKETCH_SIZE || (place > 0 && run->sketch[place - 1] == hash))
        return;
    run->sketch_len = MIN(run->sketch_len + 1, SKETCH_SIZE);
    memmove(&run->sketch[place + 1], &run->sketch[place],
            (run->sketch_len - 1 - place) * sizeof hash);
    run->sketch[place] = hash;
}

static int sketch_work(struct job_run *run, struct err *err)
{
    struct facts facts = {0};
    int rc = facts_load_queries(&facts, run->folder, err);

    if (rc == 0 && facts.queries.len == 0)
        rc = facts_load(&facts, run->folder, err);
    VEC_EACH (query, facts.queries) {
        if (query->plan_shape)
            add_to_sketch(run, hash_str(str_of(query->plan_shape)));
        if (query->description && !is_call_site(query->description))
            add_to_sketch(run, name_shape(str_of(query->description), MASK_RUN_IDS));
    }
    VEC_EACH (stage, facts.stages)
        add_to_sketch(run, name_shape(str_of(stage->name), MASK_NUMBERS));
    for (size_t i = 0; i < run->sketch_len; i++)
        run->work = hash_combine(run->work, run->sketch[i]);
    facts_release(&facts);
    return rc;
}

static void mark_last_attempts(run_list *runs)
{
    struct text_map last_by_id = {0};

    VEC_EACH (run, *runs) {
        struct str id = str_of(text_or(run->folder->summary.id, ""));
        struct job_run *last = text_map_get(&last_by_id, id);

        if (last && last->folder->summary.attempt >= run->folder->summary.attempt)
            continue;
        if (last)
            last->is_last_attempt = false;
        run->is_last_attempt = true;
        text_map_put(&last_by_id, id, run);
    }
    text_map_release(&last_by_id);
}

int runs_load(run_list *runs, const struct folder_list *apps, struct err *err)
{
    for (size_t i = 0; i < apps->folders.len; i++) {
        const struct app_folder *folder = &apps->folders.items[i];
        struct str name = str_of(text_or(folder->summary.name, ""));
        bool has_default_name = is_default_name(folder->summary.name);
        /* Where the name says nothing, the user says a little. */
        uint64_t owner = has_default_name ? hash_str(str_of(text_or(folder->summary.user, ""))) : 0;
        struct job_run *run = VEC_ADD(*runs);

        *run = (struct job_run){
            .folder = folder,
            .has_default_name = has_default_name,
            .name = hash_combine(owner, hash_str(name)),
            .job_name = hash_combine(owner, name_shape(name, MASK_RUN_IDS)),
            .name_family = hash_combine(owner, name_shape(name, MASK_NUMBERS)),
        };
        if (sketch_work(run, err) < 0)
            return -1;
    }
    mark_last_attempts(runs);
    return 0;
}

static bool was_cut_short(const struct job_run *run)
{
    return !text_equal(run->folder->summary.outcome, FACT_SUCCEEDED);
}

/* Past the end of a full sketch nothing is known of its run. */
static bool is_used_up(const struct job_run *run, size_t place)
{
    return place == SKETCH_SIZE && run->sketch_len == SKETCH_SIZE;
}

double runs_likeness(const struct job_run *a, const struct job_run *b)
{
    size_t i = 0, j = 0, common = 0, either;

    while ((i < a->sketch_len || j < b->sketch_len) && !is_used_up(a, i) && !is_used_up(b, j)) {
        bool in_a = i < a->sketch_len && (j == b->sketch_len || a->sketch[i] <= b->sketch[j]);
        bool in_b = j < b->sketch_len && (i == a->sketch_len || b->sketch[j] <= a->sketch[i]);

        i += in_a;
        j += in_b;
        common += in_a && in_b;
    }
    either = i + j - common;
    if (common == 0 && (a->has_default_name || a->job_name != b->job_name))
        return 0;
    if (either == common)
        return 1;
    /* Just short of 1, so that a run with the very same work is still the better partner. */
    if ((was_cut_short(a) && i == common) || (was_cut_short(b) && j == common))
        return 0.75 + 0.25 * (double)common / (double)either;
    return (double)common / (double)either;
}
