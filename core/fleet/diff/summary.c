#include "core/fleet/diff/summary.h"

#include "core/base/human.h"
#include "core/table/text.h"

#define MAX_PARTS 3
#define MAX_SETTINGS 5
#define MAX_BETTER_APPS 3
#define MAX_NAME_CHARACTERS 70
#define MAX_EVIDENCE_CHARACTERS 400
#define INDENT "    "

static void podium_add(struct podium *podium, size_t size, bool failed, int64_t ms,
                       struct buf *text)
{
    struct ranked_text *entries = podium->entries;
    size_t place = podium->len;

    podium->count++;
    while (place > 0 && (failed != entries[place - 1].failed ? failed : ms > entries[place - 1].ms))
        place--;
    if (place == size) {
        buf_release(text);
        return;
    }
    if (podium->len == size)
        free(entries[--podium->len].text);
    memmove(&entries[place + 1], &entries[place], (podium->len++ - place) * sizeof *entries);
    entries[place] = (struct ranked_text){failed, ms, buf_detach(text)};
}

static void podium_release(struct podium *podium)
{
    for (size_t i = 0; i < podium->len; i++)
        free(podium->entries[i].text);
    *podium = (struct podium){0};
}

/* ": 12.3 s -> 28.7 s (+16.4 s, +133 %), skew", and the end of the line. */
static void add_figures(struct buf *out, const struct judgement *judgement)
{
    const struct verdict_cells *cells = &judgement->cells;

    buf_printf(out, ": %s -> %s", human_duration(cells->base_duration_ms).text,
               human_duration(cells->new_duration_ms).text);
    if (cells->delta_percent.digits != NO_VALUE)
        buf_printf(out, " (%s%s, %+.0f %%)", cells->delta_ms > 0 ? "+" : "",
                   human_duration(cells->delta_ms).text, decimal_to_double(cells->delta_percent));
    if (judgement->needs_cause)
        buf_printf(out, ", %s", cells->cause);
    if (cells->new_status && !text_equal(cells->new_status, FACT_SUCCEEDED))
        buf_printf(out, ", %s", cells->new_status);
    buf_add_char(out, '\n');
}

static void add_evidence(struct buf *out, const char *indent, const struct judgement *judgement)
{
    buf_add_text(out, indent);
    text_add_clipped(out, str_of(judgement->cells.evidence), MAX_EVIDENCE_CHARACTERS);
    buf_add_char(out, '\n');
}

static bool is_worse(const struct judgement *judgement)
{
    return judgement->newly_failed ||
           (judgement->verdict == VERDICT_SLOWER && judgement->needs_cause);
}

void diff_summary_add_part(struct diff_summary *summary, const char *what, const char *name,
                           const struct judgement *judgement)
{
    struct buf text = {0};

    if (!is_worse(judgement))
        return;
    buf_printf(&text, INDENT "%s \"", what);
    text_add_clipped(&text, str_of(text_or(name, "")), MAX_NAME_CHARACTERS);
    buf_add_char(&text, '"');
    add_figures(&text, judgement);
    add_evidence(&text, INDENT "  ", judgement);
    podium_add(&summary->worse_parts, MAX_PARTS, judgement->newly_failed, judgement->cells.delta_ms,
               &text);
}

static void add_settings(struct buf *out, struct config_changes *changes)
{
    config_changes_rank(changes);
    for (size_t i = 0; i < MIN(changes->all.len, MAX_SETTINGS); i++) {
        buf_add_text(out, INDENT "Setting ");
        config_change_describe(out, &changes->all.items[i]);
        buf_add_char(out, '\n');
    }
    if (changes->all.len > MAX_SETTINGS)
        buf_printf(out, INDENT "and %zu more in config_changes.csv\n",
                   changes->all.len - MAX_SETTINGS);
}

static void add_worse_app(struct diff_summary *summary, struct buf *text,
                          const struct judgement *judgement, struct config_changes *changes)
{
    const struct podium *parts = &summary->worse_parts;
    struct ranked_text rank = {judgement->newly_failed, judgement->cells.delta_ms, NULL};

    if (parts->len == 0 || (is_worse(judgement) && parts->entries[0].ms < rank.ms / 3))
        add_evidence(text, INDENT, judgement);
    for (size_t i = 0; i < parts->len; i++) {
        buf_add_text(text, parts->entries[i].text);
        rank.failed |= parts->entries[i].failed;
        rank.ms = MAX(rank.ms, parts->entries[i].ms);
    }
    if (parts->count > parts->len)
        buf_printf(text, INDENT "and %zu more\n", parts->count - parts->len);
    add_settings(text, changes);
    podium_add(&summary->worse_apps, SUMMARY_MAX_ENTRIES, rank.failed, rank.ms, text);
}

void diff_summary_add_app(struct diff_summary *summary, const struct app_delta *app,
                          const struct judgement *judgement, struct config_changes *changes)
{
    struct buf text = {0};

    summary->apps[judgement->verdict]++;
    if (judgement->verdict == VERDICT_ADDED || judgement->verdict == VERDICT_REMOVED)
        return;
    text_add_clipped(&text, str_of(text_or(app->name, "")), MAX_NAME_CHARACTERS);
    buf_add_text(&text, " (");
    text_add_clipped(&text, str_of(app->new_app_id), MAX_NAME_CHARACTERS);
    buf_add_char(&text, ')');
    add_figures(&text, judgement);
    if (is_worse(judgement) || summary->worse_parts.len > 0)
        add_worse_app(summary, &text, judgement, changes);
    else if (judgement->verdict == VERDICT_FASTER)
        podium_add(&summary->better_apps, MAX_BETTER_APPS, !judgement->needs_cause,
                   -judgement->cells.delta_ms, &text);
    buf_release(&text);
    podium_release(&summary->worse_parts);
}

static void print_counts(FILE *terminal, const char *heading, const size_t counts[NVERDICTS])
{
    bool any = false;

    for (enum verdict verdict = 0; verdict < NVERDICTS; verdict++) {
        if (counts[verdict] == 0)
            continue;
        fprintf(terminal, "%s%zu %s", any ? ", " : heading, counts[verdict], verdict_name(verdict));
        any = true;
    }
    if (any)
        fputc('\n', terminal);
}

static void print_podium(FILE *terminal, const char *heading, const struct podium *podium)
{
    if (podium->len > 0)
        fprintf(terminal, "\n%s\n", heading);
    for (size_t i = 0; i < podium->len; i++)
        fprintf(terminal, "%2zu. %s", i + 1, podium->entries[i].text);
    if (podium->count > podium->len)
        fprintf(terminal, "and %zu more in app_deltas.csv\n", podium->count - podium->len);
}

void diff_summary_print(const struct diff_summary *summary, FILE *terminal)
{
    const size_t *apps = summary->apps;

    print_counts(terminal, "Applications: ", apps);
    print_counts(terminal, "Queries: ", summary->queries);
    if (apps[VERDICT_SLOWER] + apps[VERDICT_FASTER] + apps[VERDICT_SAME] == 0)
        fputs("No job has two runs to compare.\n", terminal);
    else if (summary->worse_apps.len == 0)
        fputs("Nothing got slower.\n", terminal);
    print_podium(terminal, "Slower or newly failing, worst first:", &summary->worse_apps);
    print_podium(terminal, "Shorter:", &summary->better_apps);
}

void diff_summary_release(struct diff_summary *summary)
{
    podium_release(&summary->worse_apps);
    podium_release(&summary->better_apps);
    podium_release(&summary->worse_parts);
}
