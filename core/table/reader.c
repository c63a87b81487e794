#include "core/table/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/base/utf8.h"
#include "core/table/csv.h"

#define READ_SIZE ((size_t)64 * 1024)
#define NO_CELL SIZE_MAX

int csv_reader_open(struct csv_reader *in, const char *directory, const char *table_name,
                    struct err *err)
{
    *in = (struct csv_reader){.path = xasprintf("%s/%s.csv", directory, table_name)};
    in->fd = open(in->path, O_RDONLY | O_CLOEXEC);
    in->at_end = in->fd < 0;
    if (in->fd < 0 && errno != ENOENT)
        return err_errno(err, "cannot open '%s'", in->path);
    return 0;
}

/* The length of the first record with its line end, or 0 if it is not all there. */
static size_t record_length(struct str text)
{
    const char *end = text.at + text.len;
    bool quoted = false;

    for (const char *at = text.at, *newline; (newline = memchr(at, '\n', (size_t)(end - at)));) {
        unsigned char quotes = 0;

        for (; at < newline; at++)
            quotes += *at == '"';
        quoted ^= quotes & 1;
        at++;
        if (!quoted)
            return (size_t)(at - text.at);
    }
    return 0;
}

static int read_more(struct csv_reader *in, struct err *err)
{
    size_t kept = in->block.len - in->consumed;
    size_t wanted = MAX(READ_SIZE, kept); /* doubling keeps a huge record linear */
    ssize_t got;

    if (in->consumed)
        memmove(in->block.data, in->block.data + in->consumed, kept);
    in->block.len = kept;
    in->consumed = 0;
    do
        got = read(in->fd, buf_reserve(&in->block, wanted), wanted);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        return err_errno(err, "cannot read '%s'", in->path);
    in->block.len += (size_t)got;
    in->at_end = got == 0;
    return 0;
}

int csv_reader_next(struct csv_reader *in, struct err *err)
{
    for (;;) {
        struct str rest = {buf_text(&in->block) + in->consumed, in->block.len - in->consumed};
        size_t len = record_length(rest);

        if (len) {
            in->record = (struct str){rest.at, len};
            in->consumed += len;
            in->nrecords++;
            return 1;
        }
        if (in->at_end && rest.len)
            return err_set(err, "'%s' is cut short in record %zu", in->path, in->nrecords + 1);
        if (in->at_end)
            return 0;
        if (read_more(in, err) < 0)
            return -1;
    }
}

/* Copies a quoted cell's text, given the byte after its opening quote. Returns the byte after the
 * closing quote, or NULL if there is none. */
static const char *unquote(const char *at, const char *end, struct buf *out)
{
    for (const char *quote; (quote = memchr(at, '"', (size_t)(end - at))); at = quote + 2) {
        buf_add_str(out, str_between(at, quote));
        if (quote + 1 == end || quote[1] != '"')
            return quote + 1;
        buf_add_char(out, '"');
    }
    return NULL;
}

int csv_reader_split(struct csv_reader *in, bool raw, struct err *err)
{
    const char *at = in->record.at, *end = at + in->record.len - 1;
    struct buf *text = &in->unquoted;

    if (!utf8_is_clean(in->record))
        return err_set(err, "'%s' is not UTF-8 in record %zu", in->path, in->nrecords);
    end -= end > at && end[-1] == '\r';
    in->cells.len = 0;
    buf_reset(text);
    buf_reserve(text, in->record.len + 1); /* so that the cells never move */
    do {
        const char *start = text->data + text->len;
        bool quoted = at < end && *at == '"';

        if (quoted)
            at = unquote(at + 1, end, text);
        else
            for (; at < end && *at != ','; at++)
                text->data[text->len++] = *at;
        if (!at || (at < end && *at != ','))
            return err_set(err, "'%s' has a stray quote in record %zu", in->path, in->nrecords);

        struct str cell = str_between(start, text->data + text->len);

        buf_add_char(text, '\0');
        if (!raw && start[0] == '\'' && csv_is_formula(start + 1))
            cell = (struct str){start + 1, cell.len - 1};
        VEC_PUSH(in->cells, quoted || cell.len ? cell : (struct str){0});
    } while (at++ < end);
    return 0;
}

void csv_reader_close(struct csv_reader *in)
{
    if (in->path && in->fd >= 0)
        close(in->fd);
    free(in->path);
    buf_release(&in->block);
    buf_release(&in->unquoted);
    VEC_RELEASE(in->cells);
    *in = (struct csv_reader){0};
}

static int next_cells(struct csv_reader *in, bool raw, struct err *err)
{
    int rc = csv_reader_next(in, err);

    return rc > 0 && csv_reader_split(in, raw, err) < 0 ? -1 : rc;
}

static size_t find_cell(const struct csv_reader *in, const char *name)
{
    for (size_t i = 0; i < in->cells.len; i++)
        if (str_is(in->cells.items[i], name))
            return i;
    return NO_CELL;
}

static int parse_row(const struct csv_reader *in, const struct table_def *table,
                     const size_t *places, char *cell, struct err *err)
{
    for (size_t i = 0; i < table->ncolumns; cell += cell_size(&table->columns[i++])) {
        struct str text = places[i] == NO_CELL ? (struct str){0} : in->cells.items[places[i]];

        if (!cell_parse(&table->columns[i], text, cell))
            return err_set(err, "'%s' has an unreadable %s in record %zu", in->path,
                           table->columns[i].name, in->nrecords);
    }
    return 0;
}

int table_read(const struct table_def *table, const char *directory, bool raw,
               int (*visit)(void *context, const void *row, struct err *err), void *context,
               struct err *err)
{
    struct csv_reader in;
    size_t *places = xcalloc(table->ncolumns, sizeof *places);
    void *row = xmalloc(table->row_size);
    int rc = csv_reader_open(&in, directory, table->name, err) < 0 ? -1 : next_cells(&in, raw, err);
    size_t width = in.cells.len;

    for (size_t i = 0; i < table->ncolumns; i++)
        places[i] = find_cell(&in, table->columns[i].name);
    while (rc > 0 && (rc = next_cells(&in, raw, err)) > 0) {
        if (in.cells.len != width)
            rc = err_set(err, "'%s' has %zu cells in record %zu, and %zu in its header", in.path,
                         in.cells.len, in.nrecords, width);
        else if (parse_row(&in, table, places, row, err) < 0 || visit(context, row, err) < 0)
            rc = -1;
    }
    csv_reader_close(&in);
    free(row);
    free(places);
    return rc;
}
