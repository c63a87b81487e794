#include "core/fleet/cause/overlap.h"

#include "core/base/number.h"

struct edge {
    int64_t time_ms;
    struct overlap *span;
    bool is_end;
};

static int compare_edges(const void *a, const void *b)
{
    return COMPARE(((const struct edge *)a)->time_ms, ((const struct edge *)b)->time_ms);
}

/* A clock that runs slower by the number of stages at work gives each its part. */
void overlaps_measure(struct overlap *spans, size_t count)
{
    VEC(struct edge) edges = {0};
    double shared_clock_ms = 0;
    int64_t nrunning = 0;

    for (struct overlap *span = spans; span < spans + count; span++) {
        span->share = 1;
        if (span->start_ms < 0 || span->length_ms <= 0 ||
            span->length_ms > INT64_MAX - span->start_ms)
            continue;
        VEC_PUSH(edges, (struct edge){span->start_ms, span, false});
        VEC_PUSH(edges, (struct edge){span->start_ms + span->length_ms, span, true});
    }
    VEC_SORT(edges, compare_edges);
    VEC_EACH (edge, edges) {
        struct overlap *span = edge->span;

        if (nrunning)
            shared_clock_ms += (double)(edge->time_ms - edge[-1].time_ms) / (double)nrunning;
        nrunning += edge->is_end ? -1 : 1;
        span->share = edge->is_end ? (shared_clock_ms - span->share) / (double)span->length_ms
                                   : shared_clock_ms;
    }
    VEC_RELEASE(edges);
}
