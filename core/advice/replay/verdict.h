/* The replay's answers in words, from an application's facts alone. */
#ifndef CORE_ADVICE_REPLAY_VERDICT_H
#define CORE_ADVICE_REPLAY_VERDICT_H

#include "core/facts/facts.h"

static inline bool sizing_saves(const struct app_fact *app)
{
    return app->fewest_cores != NO_VALUE && app->fewest_cores < app->peak_cores;
}

/* Each appends whole sentences. The first is for a run that sizing_saves(). */
void sizing_describe_saving(const struct app_fact *app, struct buf *out);
/* The saving and the most cores that help, or why there is no number; nothing without a replay. */
void sizing_describe(const struct app_fact *app, struct buf *out);

#endif
