#include "scheduler/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/redact.h"
#include "core/base/utf8.h"

#define DEFAULT_COLUMNS 80

bool terminal_is_interactive(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

const struct palette *terminal_palette(FILE *stream)
{
    static const struct palette colours = {"\033[1m", "\033[31m", "\033[32m", "\033[33m",
                                           "\033[0m"};
    static const struct palette none = {"", "", "", "", ""};

    return terminal_is_interactive(stream) && !*text_or(getenv("NO_COLOR"), "") ? &colours : &none;
}

size_t terminal_columns(FILE *stream)
{
    struct winsize size;

    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                        : DEFAULT_COLUMNS;
}

void terminal_add_text(struct buf *out, const char *text)
{
    struct buf scratch = {0};

    utf8_add_printable(out, redact_text(str_of(text), &scratch), "");
    buf_release(&scratch);
}

void terminal_write_wrapped(FILE *out, const char *lead, size_t indent, const char *text)
{
    size_t column = strlen(lead);

    fputs(lead, out);
    for (const char *word = text; *word; word += strspn(word, " ")) {
        size_t len = strcspn(word, " ");
        bool fits = word == text ? !column || column + 2 <= indent : column + len < DEFAULT_COLUMNS;

        if (!fits) {
            fputc('\n', out);
            column = 0;
        }

        size_t gap = word == text || !fits ? indent - column : 1;

        fprintf(out, "%*s%.*s", (int)gap, "", (int)len, word);
        column += gap + len;
        word += len;
    }
    fputc('\n', out);
}

void terminal_complain(const char *format, ...)
{
    const struct palette *palette = terminal_palette(stderr);
    struct buf message = {0}, line = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&message, format, arguments);
    va_end(arguments);
    terminal_add_text(&line, buf_text(&message));
    fflush(stdout);
    fprintf(stderr, "%ssparkprof:%s %s\n", palette->red, palette->plain, buf_text(&line));
    buf_release(&line);
    buf_release(&message);
}

void terminal_warn_of_each(const char *lines)
{
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        terminal_complain("warning: %.*s", (int)(end - lines), lines);
}
