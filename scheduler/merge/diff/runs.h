/* What tells the runs of one job from those of another: their names, and the work that they did. */
#ifndef SCHEDULER_MERGE_DIFF_RUNS_H
#define SCHEDULER_MERGE_DIFF_RUNS_H

#include "core/folder/folder.h"

/* How many runs of a like name one run is compared with. It keeps pairing linear. */
#define MAX_RUN_CANDIDATES 64
#define SKETCH_SIZE 48
/* Half of the work in common can be a shared preamble, so more than that is needed. */
#define LIKELY_SAME_JOB 0.5

struct job_run {
    const struct app_folder *folder;
    bool is_last_attempt;
    bool has_default_name; /* such as pyspark-shell, which says nothing of the job */
    uint64_t name;         /* hashes of the name: as it is, */
    uint64_t job_name;     /* without dates and run numbers, */
    uint64_t name_family;  /* and without any number */
    /* The smallest hashes of its plan shapes and query descriptions or, without SQL, of its stage
     * names, ascending; and one hash of those. */
    uint64_t sketch[SKETCH_SIZE];
    size_t sketch_len;
    uint64_t work;
};

typedef VEC(struct job_run) run_list;

/* Appends a run for each folder, in the list's order. */
int runs_load(run_list *runs, const struct folder_list *apps, struct err *err);
/* From 0 to 1: how much of their work two runs have in common. What a run that did not succeed
 * never got to is not held against it. */
double runs_likeness(const struct job_run *a, const struct job_run *b);

/* NULL is a missing side. */
struct run_pair {
    const struct app_folder *base, *current;
    const char *match;
};

typedef VEC(struct run_pair) run_pair_list;

/* Appends each new run with its partner, and then the base runs without one. */
void runs_pair_sides(run_pair_list *pairs, const run_list *base, const run_list *current);
/* Appends each job's latest run with the one before. `runs` are by start time. */
void runs_pair_latest(run_pair_list *pairs, const run_list *runs);

#define MATCH_ID "id"
#define MATCH_NAME "name"
#define MATCH_NAME_AND_PLANS "name+plans"
#define MATCH_PLANS "plans"
#define MATCH_GIVEN "given"

#endif
