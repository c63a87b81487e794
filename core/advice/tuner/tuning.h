/* The auto-tuner's advice on one application as rows, for a reader other than the text report. */
#ifndef CORE_ADVICE_TUNER_TUNING_H
#define CORE_ADVICE_TUNER_TUNING_H

#include "core/views/profile.h"

/* clang-format off */
#define SETTING_CHANGE_COLUMNS(X) \
    X(TEXT, name, "setting", "text", "The Spark property") \
    X(TEXT, current, "current", "text", "Its value in this run, if it was set") \
    X(TEXT, recommended, "recommended", "text", "The value to try; empty if it cannot be worked out") \
    X(TEXT, reason, "reason", "text", "Why") \
    X(BOOL, needs_cluster, "needsCluster", "flag", "It would keep this application, in local mode, from running")
/* clang-format on */

TABLE_ROW(setting_change, SETTING_CHANGE_COLUMNS);
extern const struct table_def setting_changes_table;
extern const struct view setting_changes_view;

/* Zeroed means empty. Reasons and notes are sentences. */
struct tuning {
    VEC(struct setting_change) changes; /* by name */
    VEC(const char *) notes;            /* about no one setting */
    struct arena texts;
};

/* It needs no --auto-tuner, but reads the tuner's files only with it. Release `tuning` either way.
 */
int tuning_make(struct tuning *tuning, const struct profile *profile, struct err *err);
void tuning_release(struct tuning *tuning);

#endif
