#include "cmd/closing.h"

#include "cmd/ask/run_view.h"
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

static void tell_one_application(FILE *out, const struct app_folder *app, bool with_sizing)
{
    struct run_view view = {0};
    struct err err;

    fputc('\n', out);
    if (run_view_load(&view, app->store, summary_key(&app->summary), &err) < 0)
        terminal_complain("warning: %s", err.message);
    else
        run_view_print_opening(&view, with_sizing, out);
    run_view_release(&view);
}

void closing_tell_findings(FILE *out, const struct folder_list *apps, bool with_sizing)
{
    struct buf text = {0};

    if (apps->folders.len == 1)
        tell_one_application(out, apps->folders.items, with_sizing);
    if (apps->folders.len <= 1)
        return;
    ranking_describe(apps->folders.items, apps->folders.len, MAX_FINDINGS, &text);
    fprintf(out, "\n%s", buf_text(&text));
    buf_release(&text);
}
