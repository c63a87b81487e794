/* The outputs that hold plans as text. */
#ifndef CORE_VIEWS_PLANS_PLAN_TEXT_H
#define CORE_VIEWS_PLANS_PLAN_TEXT_H

#include "core/views/profile.h"

/* For app.wants_plan_text, with the profile_options as its context. */
bool plan_text_wanted(const void *options, struct app *app, struct query *query, struct str text);

/* sql_plan_info_pre_aqe.json and, with --print-plans, planDescriptions.log. */
int plan_files_write(const struct profile *profile, const char *staged_folder, struct err *err);

#endif
