/* The alerts that need no statistics: failing, no_output and missing. */
#include <inttypes.h>

#include "core/base/human.h"
#include "core/fleet/trends/median.h"
#include "core/fleet/trends/parts.h"
#include "core/fleet/trends/thresholds.h"

#define OUTPUT_WINDOW_RUNS 60
#define OUTPUT_EXCEPTIONS_ONE_IN 20

static void add_error(struct buf *text, const struct trend_run *run)
{
    const char *error = text_or(run->is.error, run->is.error_class);

    if (!error)
        return;
    buf_add_text(text, " The error: ");
    if (run->is.error_class && !text_contains(error, run->is.error_class))
        buf_printf(text, "%s: ", run->is.error_class);
    buf_add_text(text, error);
}

static void judge_failures(const struct trial *trial)
{
    const struct trend_run *first = trial->job->runs, *latest = latest_run(trial->job);
    const struct trend_run *since = NULL, *last_failure = NULL;
    int64_t from_ms = trial->trends->fleet.now_ms - FAILING_HOURS * HOUR_MS, nfailed = 0;
    struct buf text = {0};

    /* Back through the last day, and on for as long as the failures are unbroken. */
    for (size_t i = trial->job->nruns; i-- > 0;) {
        const struct trend_run *run = first + i;

        if (run != latest && run->is.start_ms <= from_ms && since != run + 1)
            break;
        if (!run_failed(run))
            continue;
        last_failure = last_failure ? last_failure : run;
        since = run;
        nfailed++;
    }
    if (!since)
        return;

    struct alert *alert = alert_add(trial, ALERT_FAILING, since);

    if (nfailed < latest - since + 1)
        buf_printf(&text, "%" PRId64 " of its last %td runs failed%s.", nfailed, latest - since + 1,
                   last_failure == latest ? "" : ", but not the latest");
    else if (nfailed > 1)
        buf_printf(&text, "Its last %" PRId64 " runs failed.", nfailed);
    else
        buf_add_text(&text, "Its latest run failed.");
    add_error(&text, last_failure);
    alert->row.runs = nfailed;
    alert->row.evidence = arena_text(&trial->trends->texts, buf_str(&text));
    alert->shown = last_failure;
    alert->stake = (double)nfailed * (last_failure == latest ? 2 : 1);
    buf_release(&text);
}

static bool tells_of_output(const struct trend_run *run)
{
    return text_equal(run->is.outcome, FACT_SUCCEEDED) && !run->is.log_gaps &&
           !text_equal(run->is.kind, FACT_STREAM);
}

static bool wrote_nothing(const struct trend_run *run)
{
    return run->is.output_rows <= 0;
}

static void judge_output(const struct trial *trial)
{
    const struct trend_run *runs = trial->job->runs, *since = NULL, *base = NULL;
    size_t place = trial->job->nruns, nempty = 0, nwriting = 0, nexceptions = 0;
    double rows[OUTPUT_WINDOW_RUNS];

    if (!tells_of_output(latest_run(trial->job)))
        return;
    while (place-- > 0 && nwriting + nexceptions < OUTPUT_WINDOW_RUNS) {
        const struct trend_run *run = &runs[place];

        if (!tells_of_output(run))
            continue;
        if (!wrote_nothing(run)) {
            rows[nwriting++] = (double)run->is.output_rows;
            base = base ? base : run;
        } else if (nwriting) {
            nexceptions++;
        } else {
            since = run;
            nempty++;
        }
    }
    if (!since || nwriting < OUTPUT_MIN_RUNS || OUTPUT_EXCEPTIONS_ONE_IN * nexceptions > nwriting ||
        nempty > nwriting)
        return;

    struct alert *alert = alert_add(trial, ALERT_NO_OUTPUT, since);

    alert_set_figures(alert, "rows", number_round(median_of(rows, nwriting)), 0);
    alert->row.runs = (int64_t)nempty;
    alert->base = base;
    alert->shown = latest_run(trial->job);
    alert->stake = (double)nempty;
    alert->row.evidence = arena_printf(&trial->trends->texts,
                                       "It succeeded and wrote no rows, where it usually writes "
                                       "%s. It read %s, against %s before.",
                                       human_count(alert->row.baseline).text,
                                       human_bytes(alert->shown->is.input_bytes).text,
                                       human_bytes(base->is.input_bytes).text);
}

/* A scheduler starts no run while the last is still going. */
static bool is_still_running(const struct trial *trial)
{
    const struct past_run *latest = &latest_run(trial->job)->is;

    return checked_add(latest->start_ms, MAX(latest->duration_ms, 0)) >
           trial->trends->fleet.now_ms - trial->schedule.gap_ms;
}

static void judge_schedule(const struct trial *trial)
{
    const struct schedule *schedule = &trial->schedule;
    const struct trend_run *latest = latest_run(trial->job);

    if (schedule->missed_runs < MISSED_RUNS || is_still_running(trial))
        return;

    struct alert *alert = alert_add(trial, ALERT_MISSING, latest);

    alert->row.since_ms = schedule->first_missed_ms;
    alert->row.runs = schedule->missed_runs;
    alert->shown = latest;
    alert->stake = -(double)schedule->first_missed_ms;
    alert->row.evidence = arena_printf(
        &trial->trends->texts,
        "Its schedule is %s, and it has missed %" PRId64 " runs. It last started on %s.",
        schedule->words, schedule->missed_runs, human_time(latest->is.start_ms).text);
}

void judge_outcomes(const struct trial *trial)
{
    judge_failures(trial);
    judge_output(trial);
    judge_schedule(trial);
}
