/* The alerts on a job's times: slower, creeping, costlier and spike. A job has at most one. */
#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "core/base/human.h"
#include "core/fleet/trends/median.h"
#include "core/fleet/trends/parts.h"
#include "core/fleet/trends/rhythm.h"
#include "core/fleet/trends/thresholds.h"

#define MIN_BASELINE_RUNS 5
/* A shorter stretch may be a dip, to end which is no step. */
#define SETTLED_RUNS 7
#define BAND_SIGMAS 3.0
#define PEER_WEEKS 4
#define OWN_OUTLIER_MARGIN 1.25

struct shift {
    struct change change;
    double before, after;
};

static int64_t ms_of(double value)
{
    return number_round(exp(value));
}

static bool is_large(double before, double after, double ratio)
{
    return after - before >= log(ratio) && exp(after) - exp(before) >= TREND_MIN_SECONDS * 1000;
}

static struct point *last_point(const struct fit *fit)
{
    return &fit->points.items[fit->points.len - 1];
}

static bool is_recent(const struct fit *fit, size_t place)
{
    return fit->points.len - place <= STEP_STANDS_RUNS ||
           last_point(fit)->run->is.start_ms - fit->points.items[place].run->is.start_ms <=
               STEP_STANDS_DAYS * DAY_MS;
}

static size_t length_of(const struct stretch *stretch)
{
    return stretch->end - stretch->first;
}

/* Whether a step only ends a dip. Not if what came before the dip was a slow spell, which the step
 * has by now outlasted. */
static bool ends_a_dip(const struct fit *fit, const struct stretch *step)
{
    const struct stretch *first = fit->stretches.items, *dip = step - 1;

    if (dip == first || length_of(dip) >= SETTLED_RUNS || dip[-1].level <= dip->level)
        return false;

    const struct stretch *before = dip - 1;
    bool was_a_spell =
        before > first && length_of(before) < SETTLED_RUNS && before[-1].level < before->level;

    return !was_a_spell || fit->points.len - step->first <= length_of(before);
}

/* The earliest recent change since which every level has been `ratio` above the one before it. */
static bool find_step(const struct fit *fit, double ratio, struct shift *shift)
{
    const struct stretch *first = fit->stretches.items, *last = first + fit->stretches.len - 1;
    double lowest = INFINITY, lately = fmax(last_point(fit)[0].flat, last_point(fit)[-1].flat);
    bool is_found = false;

    for (const struct stretch *step = last; step > first && is_recent(fit, step->first); step--) {
        const struct stretch *base = step - (ends_a_dip(fit, step) ? 2 : 1);

        lowest = fmin(lowest, step->level);
        if (step->first < MIN_BASELINE_RUNS || !is_large(base->level, lowest, ratio) ||
            lately < (base->level + lowest) / 2)
            continue;
        *shift = (struct shift){{base->first, step->first, last->first}, base->level, last->level};
        is_found = true;
    }
    return is_found;
}

static double step_ratio(const struct fit *fit)
{
    return fmax(STEP_RATIO, fmin(exp(STEP_SIGMAS * fit->spread), SURE_STEP_RATIO));
}

static bool find_creep(const struct fit *fit, struct shift *shift)
{
    const size_t few = 3;
    struct ramp ramp;

    if (!fit_find_ramp(fit, &ramp) || !is_large(ramp.base, ramp.base + ramp.rise, CREEP_RATIO))
        return false;
    *shift =
        (struct shift){{ramp.knot - MIN(ramp.knot, SETTLED_RUNS), ramp.knot, fit->points.len - few},
                       ramp.base,
                       ramp.base + ramp.rise};
    return true;
}

/* What the runs of the same time in the last weeks had above their levels; -INFINITY without any.
 */
static double excess_of_peers(const struct fit *fit, int64_t time_ms)
{
    double excesses[PEER_WEEKS];
    size_t count = 0;

    for (int64_t weeks = 1; weeks <= PEER_WEEKS; weeks++) {
        const struct point *peer = point_near(fit, time_ms - weeks * WEEK_MS);

        if (peer)
            excesses[count++] = peer->value - peer->level;
    }
    return count ? median_of(excesses, count) : -INFINITY;
}

static int day_of_month(int64_t time_ms)
{
    struct tm date;

    return gmtime_r(&(time_t){time_ms / 1000}, &date) ? date.tm_mday : 0;
}

/* A job that has stood out twice before, or once a month ago, is allowed as much again. */
static double own_outliers(const struct fit *fit, int64_t time_ms)
{
    double highest = 0, second = 0, monthly = 0;

    for (const struct point *point = fit->points.items; point < last_point(fit); point++) {
        double excess = point->flat - point->level;
        int64_t days = (time_ms - point->run->first_start_ms + DAY_MS / 2) / DAY_MS;

        second = fmax(second, fmin(excess, highest));
        highest = fmax(highest, excess);
        if (days >= 28 && days <= 31 &&
            day_of_month(point->run->first_start_ms) == day_of_month(time_ms))
            monthly = fmax(monthly, excess);
    }
    return OWN_OUTLIER_MARGIN * fmax(second, monthly);
}

static bool find_spike(const struct fit *fit, struct shift *shift)
{
    const struct point *last = last_point(fit);
    int64_t time_ms = last->run->first_start_ms;
    double usual = last->level + fmax(last->rhythm, excess_of_peers(fit, time_ms));
    size_t place = fit->points.len - 1;

    *shift = (struct shift){{fit->stretches.items[fit->stretches.len - 1].first, place, place},
                            usual,
                            last->value + last->run->cluster_excess};
    return is_large(usual, last->value, SPIKE_RATIO) &&
           last->value - usual >= fmax(SPIKE_SIGMAS * fit->spread, own_outliers(fit, time_ms));
}

/* How a cell of the runs changed, between the medians on the two sides. 0 if they lack it. */
static double change_of(struct fit *fit, struct change change, size_t cell_offset)
{
    const size_t sides[2][2] = {{change.first_before, change.first_after},
                                {change.first_shown, fit->points.len}};
    double medians[2];

    for (size_t side = 0; side < 2; side++) {
        for (size_t i = sides[side][0]; i < sides[side][1]; i++) {
            int64_t cell;

            memcpy(&cell, (const char *)&fit->points.items[i].run->is + cell_offset, sizeof cell);
            fit->scratch.items[i - sides[side][0]] = log((double)MAX(cell, 1));
        }
        medians[side] = median_of(fit->scratch.items, sides[side][1] - sides[side][0]);
    }
    return medians[1] - medians[0];
}

#define CHANGE_OF(fit, shift, field) \
    change_of(fit, (shift).change, offsetof(struct past_run, field))

static bool input_explains(struct fit *fit, struct shift shift)
{
    return CHANGE_OF(fit, shift, input_bytes) > (shift.after - shift.before) / 2;
}

/* Until a job has been seen on this weekday before, more input may be its weekly rhythm. */
static bool may_be_first_week(struct fit *fit, struct shift shift)
{
    const struct point *points = fit->points.items;

    return last_point(fit)->run->is.start_ms - points[0].run->is.start_ms < WEEK_MS - DAY_MS / 2 &&
           input_explains(fit, shift);
}

static void add_headline(struct buf *text, const struct alert *alert)
{
    struct human before = human_duration(alert->row.baseline),
                 after = human_duration(alert->row.latest);

    if (alert->kind == ALERT_SPIKE)
        buf_printf(text, "It took %s, where %s is usual for that day.", after.text, before.text);
    else if (alert->kind == ALERT_SLOWER)
        buf_printf(text, "It has taken %s for %" PRId64 " runs, and took %s before.", after.text,
                   alert->row.runs, before.text);
    else if (alert->kind == ALERT_CREEPING)
        buf_printf(text, "It has grown from %s to %s over %" PRId64 " runs.", before.text,
                   after.text, alert->row.runs);
    else
        buf_printf(text,
                   "It has held %s of core time for %" PRId64
                   " runs, and held %s before, with no more input.",
                   after.text, alert->row.runs, before.text);
}

static int raise_alert(const struct trial *trial, enum alert_kind kind, struct shift shift,
                       struct err *err)
{
    const struct fit *fit = trial->fit;
    struct alert *alert = alert_add(trial, kind, fit->points.items[shift.change.first_after].run);
    struct buf text = {0};

    alert_set_figures(alert, kind == ALERT_COSTLIER ? "core ms" : "ms", ms_of(shift.before),
                      ms_of(shift.after));
    alert->row.runs = (int64_t)(fit->points.len - shift.change.first_after);
    alert->shown = last_point(fit)->run;
    alert->stake = (double)MAX(alert->shown->is.core_ms_held, alert->shown->is.duration_ms) *
                   (1 - exp(shift.before - shift.after)) * (double)alert->row.runs;
    if (kind == ALERT_SLOWER || kind == ALERT_CREEPING) {
        trial->row->trend = alert->row.kind;
        trial->row->change_percent = alert->row.change_percent;
        trial->row->usual_ms = alert->row.latest;
    }
    add_headline(&text, alert);

    int rc = explain_change(trial, shift.change, alert, &text, err);

    alert->row.evidence = arena_text(&trial->trends->texts, buf_str(&text));
    buf_release(&text);
    return rc;
}

static void draw_bands(const struct fit *fit)
{
    VEC_EACH (point, fit->points) {
        double usual = point->level + point->rhythm;

        point->run->usual_ms = ms_of(usual);
        point->run->low_ms = ms_of(usual - BAND_SIGMAS * fit->spread);
        point->run->high_ms = ms_of(usual + BAND_SIGMAS * fit->spread);
        point->run->starts_new_level = point > fit->points.items && point[-1].level != point->level;
    }
}

static void note_improvement(const struct trial *trial)
{
    const struct fit *fit = trial->fit;
    const struct stretch *last = &fit->stretches.items[fit->stretches.len - 1];

    if (fit->stretches.len < 2 || !is_large(last->level, last[-1].level, step_ratio(fit)) ||
        last_point(fit)->run->is.start_ms - fit->points.items[last->first].run->is.start_ms >
            RECENT_MS)
        return;
    trial->row->trend = TREND_FASTER;
    trial->row->change_percent =
        decimal_percent(ms_of(last->level) - ms_of(last[-1].level), ms_of(last[-1].level), 1);
}

static void describe_young(const struct trial *trial)
{
    struct fit *fit = trial->fit;
    bool is_stream = text_equal(latest_run(trial->job)->is.kind, FACT_STREAM);

    trial->row->trend = is_stream ? FACT_STREAM : TREND_YOUNG;
    VEC_RESERVE(fit->scratch, fit->points.len);
    for (size_t i = 0; i < fit->points.len; i++)
        fit->scratch.items[i] = (double)fit->points.items[i].run->is.duration_ms;
    if (fit->points.len)
        trial->row->usual_ms = number_round(median_of(fit->scratch.items, fit->points.len));
}

static int judge_core_time(const struct trial *trial, struct err *err)
{
    struct fit *fit = trial->fit;
    struct shift shift;

    if (!series_fit(fit, trial->job, MEASURE_CORE_TIME) ||
        !find_step(fit, COSTLIER_RATIO, &shift) ||
        CHANGE_OF(fit, shift, duration_ms) >= log(STEP_RATIO) || input_explains(fit, shift))
        return 0;
    return raise_alert(trial, ALERT_COSTLIER, shift, err);
}

int judge_times(const struct trial *trial, struct err *err)
{
    struct fit *fit = trial->fit;
    struct shift shift;

    if (!series_fit(fit, trial->job, MEASURE_DURATION)) {
        describe_young(trial);
        return 0;
    }
    draw_bands(fit);
    trial->row->trend = TREND_STEADY;
    trial->row->usual_ms = ms_of(last_point(fit)->level);
    note_improvement(trial);
    if (trial->schedule.is_retired)
        return 0;
    if (find_creep(fit, &shift) && !may_be_first_week(fit, shift))
        return raise_alert(trial, ALERT_CREEPING, shift, err);
    if (find_step(fit, step_ratio(fit), &shift) && !may_be_first_week(fit, shift))
        return raise_alert(trial, ALERT_SLOWER, shift, err);
    if (last_point(fit)->run == latest_run(trial->job) && find_spike(fit, &shift) &&
        !may_be_first_week(fit, shift))
        return raise_alert(trial, ALERT_SPIKE, shift, err);
    return judge_core_time(trial, err);
}
