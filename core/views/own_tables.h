/* sparkprof's own tables as files. */
#ifndef CORE_VIEWS_OWN_TABLES_H
#define CORE_VIEWS_OWN_TABLES_H

#include "core/views/profile.h"

#define DECLARE_FACT_VIEW_(list, row, COLUMNS, heading, sentence) \
    extern const struct view list##_view;

FACT_TABLES(DECLARE_FACT_VIEW_)

extern const struct view stream_batches_view;

#endif
