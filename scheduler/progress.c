#include "scheduler/progress.h"

#include "core/base/human.h"
#include "core/base/number.h"
#include "scheduler/terminal.h"

#define ERASE_REST_OF_LINE "\033[K"
#define MAX_BAR_CELLS 30
/* A line that wraps cannot be erased, and a terminal echoes Ctrl-C as two characters. */
#define SPARE_COLUMNS 3
/* Before this, the rate says more about start-up than about the logs. */
#define SETTLING_MS 300

struct progress progress_start(bool quiet, size_t logs, int64_t bytes)
{
    enum progress_style style = terminal_is_interactive(stderr) ? PROGRESS_BAR : PROGRESS_LINES;

    return (struct progress){.style = quiet ? PROGRESS_NONE : style, .logs = logs, .bytes = bytes};
}

void progress_log_done(struct progress *progress, const char *address, int64_t bytes,
                       const char *outcome)
{
    struct buf text = {0};

    progress->logs_done++;
    progress->bytes_done = checked_add(progress->bytes_done, bytes);
    if (progress->style != PROGRESS_LINES)
        return;
    terminal_add_text(&text, address);
    fprintf(stderr, "[%zu/%zu] %s %s\n", progress->logs_done, progress->logs, outcome,
            buf_text(&text));
    buf_release(&text);
}

static void add_figures(struct buf *out, const struct progress *progress, int64_t bytes_read,
                        double share, int64_t elapsed_ms)
{
    buf_printf(out, "%zu/%zu logs  %s", progress->logs_done, progress->logs,
               human_bytes(bytes_read).text);
    if (progress->bytes >= bytes_read)
        buf_printf(out, " of %s", human_bytes(progress->bytes).text);
    if (elapsed_ms < SETTLING_MS)
        return;
    buf_printf(out, "  %s/s",
               human_bytes(number_round(1000 * (double)bytes_read / (double)elapsed_ms)).text);
    if (share > 0)
        buf_printf(out, "  %s left",
                   human_duration(number_round((double)elapsed_ms * (1 - share) / share)).text);
}

void progress_draw(struct progress *progress, int64_t bytes_under_way, int64_t elapsed_ms)
{
    if (progress->style != PROGRESS_BAR)
        return;

    int64_t bytes_read = checked_add(progress->bytes_done, bytes_under_way);
    double share = progress->bytes > 0 ? MIN((double)bytes_read / (double)progress->bytes, 1.0)
                                       : (double)progress->logs_done / (double)progress->logs;
    size_t columns = MAX(terminal_columns(stderr), SPARE_COLUMNS) - SPARE_COLUMNS;
    size_t cells = MIN(columns / 4, MAX_BAR_CELLS), full = (size_t)(share * (double)cells);
    struct buf line = {0};

    buf_add_char(&line, '[');
    buf_add_repeated(&line, '#', full);
    buf_add_repeated(&line, '.', cells - full);
    buf_add_text(&line, "] ");
    add_figures(&line, progress, bytes_read, share, elapsed_ms);
    fprintf(stderr, "\r%.*s" ERASE_REST_OF_LINE, (int)columns, buf_text(&line));
    progress->is_drawn = true;
    buf_release(&line);
}

void progress_finish(struct progress *progress)
{
    if (progress->is_drawn)
        fputs("\r" ERASE_REST_OF_LINE, stderr);
    progress->is_drawn = false;
}
