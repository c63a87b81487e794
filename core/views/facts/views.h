/* sparkprof's own tables as files. */
#ifndef CORE_VIEWS_FACTS_VIEWS_H
#define CORE_VIEWS_FACTS_VIEWS_H

#include "core/views/profile.h"

extern const struct view queries_view, stages_view, operators_view, hosts_view, slowest_tasks_view;

#endif
