/* What a plan node does, whichever engine or algorithm does it. */
#ifndef CORE_FACTS_SHAPE_OPERATOR_H
#define CORE_FACTS_SHAPE_OPERATOR_H

#include "core/base/str.h"

enum operator_family {
    FAMILY_OTHER,
    FAMILY_SCAN,
    FAMILY_JOIN,
    FAMILY_AGGREGATE,
    FAMILY_WINDOW,
    FAMILY_SORT,
    FAMILY_EXCHANGE,
    FAMILY_ROW_BY_ROW, /* projections and filters */
    FAMILY_TRANSITION, /* between rows and columns, and so between CPU and GPU */
    FAMILY_PLUMBING,   /* wrappers and batching, which come and go without changing the work */
    FAMILY_CLUSTER,    /* whole-stage codegen */
};

struct operator_kind {
    enum operator_family family;
    bool on_gpu;
    /* Equal for one family from scans to exchanges, and else for one name on any engine. */
    uint64_t role;
};

struct operator_kind operator_kind(const char *name);

/* Whether a node of this family does some of the query's own work. */
static inline bool family_does_work(enum operator_family family)
{
    return family <= FAMILY_ROW_BY_ROW;
}

#endif
