#include "cmd/closing.h"

#include <inttypes.h>

#include "core/advice/findings/findings.h"
#include "core/base/human.h"
#include "core/fleet/ranking.h"
#include "scheduler/terminal.h"

#define MAX_CAUSES 10
#define MAX_FINDINGS 5

/* Logs that failed for one reason share a line: a timeout can leave thousands. */
static void tell_unread(const struct status_list *status, const char *of_status, const char *prefix,
                        const char *verb)
{
    struct {
        const struct status_row *first;
        size_t nothers;
    } causes[MAX_CAUSES];
    size_t ncauses = 0, nuntold = 0;

    VEC_EACH (row, status->rows) {
        size_t i = 0;

        if (!text_equal(row->status, of_status) || !status_is_unread(row))
            continue;
        while (i < ncauses && !text_equal(causes[i].first->description, row->description))
            i++;
        if (i < ncauses) {
            causes[i].nothers++;
        } else if (ncauses < MAX_CAUSES) {
            causes[ncauses].first = row;
            causes[ncauses++].nothers = 0;
        } else {
            nuntold++;
        }
    }
    for (size_t i = 0; i < ncauses; i++) {
        const struct status_row *row = causes[i].first;

        if (causes[i].nothers)
            terminal_complain("%s%s and %zu more: %s", prefix, row->log_address, causes[i].nothers,
                              row->description);
        else
            terminal_complain("%s%s: %s", prefix, row->log_address, row->description);
    }
    if (nuntold)
        terminal_complain("%s%zu more %s; see " STATUS_TABLE ".csv", prefix, nuntold, verb);
}

void closing_tell_failures(const struct status_list *status)
{
    tell_unread(status, STATUS_FAILURE, "", "failed");
    tell_unread(status, STATUS_SKIPPED, "warning: ", "could not be read");
}

void closing_tell_counts(FILE *out, const struct sweep_result *result, int64_t elapsed_ms)
{
    const struct palette *palette = terminal_palette(out);
    size_t nsucceeded = status_count(&result->status, STATUS_SUCCESS);
    size_t nfailed = status_count(&result->status, STATUS_FAILURE);

    fprintf(out, "%s%zu succeeded%s, %s%zu failed%s, %zu skipped in %s",
            nsucceeded ? palette->green : "", nsucceeded, palette->plain,
            nfailed ? palette->red : "", nfailed, palette->plain,
            status_count(&result->status, STATUS_SKIPPED), human_duration(elapsed_ms).text);
    if (result->nunchanged)
        fprintf(out, "; %zu unchanged and not opened", result->nunchanged);
    if (result->nleft_out)
        fprintf(out, "; %zu left out by the filters", result->nleft_out);
    fputs(".\n", out);
}

static void tell_detail(FILE *out, const char *text)
{
    struct buf line = {0};

    terminal_add_text(&line, text);
    if (line.len)
        terminal_write_wrapped(out, "", 4, buf_text(&line));
    buf_release(&line);
}

static void tell_finding(FILE *out, const struct finding *finding, const char *where)
{
    const struct palette *palette = terminal_palette(out);
    struct buf line = {0};

    buf_printf(&line, "  %s", palette->yellow);
    terminal_add_text(&line, finding->kind);
    buf_add_text(&line, palette->plain);
    terminal_add_text(&line, where);
    if (finding->wall_cost_ms > 0)
        buf_printf(&line, ": %s at stake", human_duration(finding->wall_cost_ms).text);
    else if (finding->core_cost_ms > 0)
        buf_printf(&line, ": %s of core time at stake", human_duration(finding->core_cost_ms).text);
    fprintf(out, "%s\n", buf_text(&line));
    tell_detail(out, finding->evidence);
    tell_detail(out, finding->advice);
    buf_release(&line);
}

static void tell_heading(FILE *out)
{
    const struct palette *palette = terminal_palette(out);

    fprintf(out, "\n%sTop findings:%s\n", palette->bold, palette->plain);
}

struct listing {
    FILE *out;
    size_t nrows;
};

static int tell_row(void *context, const void *row, struct err *err)
{
    struct listing *listing = context;
    const struct finding *finding = row;
    struct buf where = {0};

    (void)err;
    if (listing->nrows++ == 0)
        tell_heading(listing->out);
    if (listing->nrows > MAX_FINDINGS)
        return 0;
    if (finding->sql_id != NO_VALUE)
        buf_printf(&where, " in query %" PRId64, finding->sql_id);
    if (finding->stage_id != NO_VALUE)
        buf_printf(&where, "%s stage %" PRId64, where.len ? "," : " in", finding->stage_id);
    tell_finding(listing->out, finding, buf_text(&where));
    buf_release(&where);
    return 0;
}

static void tell_one_application(FILE *out, const struct app_folder *app)
{
    struct listing listing = {out, 0};
    struct err err;

    if (store_read_rows(app, &findings_table, tell_row, &listing, &err) < 0)
        terminal_complain("warning: %s", err.message);
    else if (listing.nrows > MAX_FINDINGS)
        fprintf(out, "  and %zu more in %s.csv\n", listing.nrows - MAX_FINDINGS,
                findings_table.name);
}

void closing_tell_findings(FILE *out, const struct folder_list *apps)
{
    struct buf text = {0};

    if (apps->folders.len == 1)
        tell_one_application(out, apps->folders.items);
    if (apps->folders.len <= 1)
        return;
    ranking_describe(apps->folders.items, apps->folders.len, MAX_FINDINGS, &text);
    fprintf(out, "\n%s", buf_text(&text));
    buf_release(&text);
}
