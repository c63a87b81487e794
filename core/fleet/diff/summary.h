/* The ranked summary for the terminal. It keeps only what it will print. */
#ifndef CORE_FLEET_DIFF_SUMMARY_H
#define CORE_FLEET_DIFF_SUMMARY_H

#include "core/fleet/diff/config.h"
#include "core/fleet/diff/verdict.h"

#define SUMMARY_MAX_ENTRIES 10

struct ranked_text {
    bool failed; /* failures rank first, then the time at stake */
    int64_t ms;
    char *text;
};

/* The best few of `count` texts; the earlier one wins a tie. */
struct podium {
    struct ranked_text entries[SUMMARY_MAX_ENTRIES];
    size_t len, count;
};

/* Zeroed means empty. */
struct diff_summary {
    size_t apps[NVERDICTS], queries[NVERDICTS];
    struct podium worse_apps, better_apps;
    struct podium worse_parts; /* of the application that is being compared */
};

/* A query, or a stage of a job without SQL, of the application that is added next. `what` is its
 * place, such as "SQL 3". */
void diff_summary_add_part(struct diff_summary *summary, const char *what, const char *name,
                           const struct judgement *judgement);
void diff_summary_add_app(struct diff_summary *summary, const struct app_delta *app,
                          const struct judgement *judgement, struct config_changes *changes);
void diff_summary_print(const struct diff_summary *summary, FILE *terminal);
void diff_summary_release(struct diff_summary *summary);

#endif
