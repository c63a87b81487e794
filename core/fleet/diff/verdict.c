#include "core/fleet/diff/verdict.h"

#include <math.h>

#include "core/base/human.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[NVERDICTS] = {"slower", "faster", "same", "added", "removed"};

    return names[verdict];
}

static bool exceeds(int64_t delta_ms, double percent, int64_t base_ms)
{
    return 100 * fabs((double)delta_ms) > percent * (double)base_ms;
}

enum verdict verdict_of(const struct diff_options *options, int64_t base_ms, int64_t new_ms)
{
    int64_t delta_ms = elapsed(base_ms, new_ms);
    double percent = options->noise_percent;

    /* A gate of 10 % must see a slowdown of 15 %. */
    if (options->regression_percent >= 0)
        percent = fmin(percent, options->regression_percent);
    if (delta_ms == NO_VALUE || llabs(delta_ms) <= options->noise_ms ||
        !exceeds(delta_ms, percent, base_ms))
        return VERDICT_SAME;
    return delta_ms > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

static bool stopped_early(const char *status)
{
    return status && !text_equal(status, FACT_SUCCEEDED);
}

struct judgement judge(const struct diff_options *options, struct timing base,
                       struct timing current)
{
    struct judgement result = {0};
    struct verdict_cells *cells = &result.cells;
    const struct timing *shorter;

    cells->base_duration_ms = base.exists ? base.duration_ms : NO_VALUE;
    cells->new_duration_ms = current.exists ? current.duration_ms : NO_VALUE;
    cells->delta_ms = elapsed(cells->base_duration_ms, cells->new_duration_ms);
    cells->delta_percent = decimal_percent(cells->delta_ms, cells->base_duration_ms, 1);
    cells->base_status = base.status;
    cells->new_status = current.status;
    if (base.exists && current.exists)
        result.verdict = verdict_of(options, base.duration_ms, current.duration_ms);
    else
        result.verdict = base.exists ? VERDICT_REMOVED : VERDICT_ADDED;
    cells->verdict = verdict_name(result.verdict);
    shorter = result.verdict == VERDICT_SLOWER ? &base : &current;
    result.needs_cause = result.verdict <= VERDICT_FASTER &&
                         (shorter->did_all_work || !stopped_early(shorter->status));
    result.newly_failed =
        text_equal(base.status, FACT_SUCCEEDED) && text_equal(current.status, FACT_FAILED);
    result.is_regression =
        options->regression_percent >= 0 &&
        (result.newly_failed ||
         (result.verdict == VERDICT_SLOWER && result.needs_cause &&
          exceeds(cells->delta_ms, options->regression_percent, base.duration_ms)));
    return result;
}

static void add_ending(struct buf *text, const char *run, const char *status, int64_t duration_ms)
{
    if (!stopped_early(status))
        return;
    buf_printf(text, "%s %s run %s", text->len ? "; the" : "The", run,
               text_equal(status, FACT_FAILED) ? "failed" : "was still unfinished");
    if (duration_ms != NO_VALUE)
        buf_printf(text, " after %s", human_duration(duration_ms).text);
}

void judgement_explain(struct judgement *judgement, struct cause_tally *tally, struct buf *text)
{
    struct verdict_cells *cells = &judgement->cells;

    if (judgement->needs_cause)
        cells->cause = cause_name(cause_explain(tally, fabs((double)cells->delta_ms), text));
    add_ending(text, "base", cells->base_status, cells->base_duration_ms);
    add_ending(text, "new", cells->new_status, cells->new_duration_ms);
    if (judgement->verdict <= VERDICT_FASTER && !judgement->needs_cause) {
        cells->cause = cause_name(CAUSE_UNKNOWN);
        buf_add_text(text, ", so the two times are not for the same work");
    }
    if (text->len > 0) {
        buf_add_char(text, '.');
        cells->evidence = buf_text(text);
    }
}
