#include "scheduler/merge/combine/pivot.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/base/file.h"

struct pivot_row *pivot_measure(struct pivot *pivot, size_t column, struct str name,
                                struct str value)
{
    struct pivot_row *row = text_map_get(&pivot->rows_by_name, name);

    if (!row) {
        row = ARENA_NEW(&pivot->arena, struct pivot_row, 1);
        row->name = (struct str){arena_text(&pivot->arena, name), name.len};
        text_map_put(&pivot->rows_by_name, row->name, row);
        VEC_PUSH(pivot->rows, row);
    }
    if (column <= row->last_column)
        return NULL;
    row->last_column = column;
    row->ncells++;
    row->value_bytes += value.len;
    return row;
}

/* Without its closing quote, a name sorts before every longer name that starts like it. */
static int compare_rows(const void *left, const void *right)
{
    struct str a = (*(struct pivot_row *const *)left)->name;
    struct str b = (*(struct pivot_row *const *)right)->name;
    size_t common = MIN(a.len, b.len);
    int order = memcmp(a.at, b.at, common ? common - 1 : 0);

    if (!order)
        order = COMPARE(a.len, b.len);
    return order ? order : strcmp(a.at, b.at);
}

static bool is_rare(const struct pivot *pivot, const struct pivot_row *row)
{
    return row->ncells * PIVOT_RARE_ONE_IN < pivot->ncolumns;
}

static void leave_out_rare_rows(struct pivot *pivot)
{
    size_t nrare = 0, kept = 0;

    VEC_EACH (row, pivot->rows)
        nrare += is_rare(pivot, *row);
    if (nrare * pivot->ncolumns <= pivot->max_rare_cells)
        return;
    for (size_t i = 0; i < pivot->rows.len; i++) {
        struct pivot_row *row = pivot->rows.items[i];

        if (is_rare(pivot, row))
            row->last_column = SIZE_MAX; /* so that it takes no cell */
        else
            pivot->rows.items[kept++] = row;
    }
    pivot->rows.len = kept;
    pivot->nleft_out = nrare;
}

int pivot_open(struct pivot *pivot, const char *path, struct str header, struct err *err)
{
    off_t offset = (off_t)header.len;

    leave_out_rare_rows(pivot);
    VEC_SORT(pivot->rows, compare_rows);
    VEC_EACH (row, pivot->rows) {
        (*row)->last_column = 0;
        (*row)->offset = offset;
        offset += (off_t)((*row)->name.len + pivot->ncolumns + (*row)->value_bytes + 1);
    }
    pivot->path = xstrdup(path);
    pivot->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (pivot->fd < 0 || fd_write_all(pivot->fd, header.at, header.len) < 0)
        return err_errno(err, "cannot write '%s'", path);
    return 0;
}

static void write_pending(struct pivot *pivot, struct pivot_row *row)
{
    if (!pivot->error && (lseek(pivot->fd, row->offset, SEEK_SET) < 0 ||
                          fd_write_all(pivot->fd, row->pending.data, row->pending.len) < 0))
        pivot->error = errno;
    row->offset += (off_t)row->pending.len;
    buf_release(&row->pending);
}

static void write_band(struct pivot *pivot)
{
    VEC_EACH (row, pivot->waiting)
        write_pending(pivot, *row);
    pivot->waiting.len = 0;
    pivot->pending_bytes = 0;
}

struct pivot_row *pivot_place(struct pivot *pivot, size_t column, struct str name, struct str value)
{
    struct pivot_row *row = text_map_get(&pivot->rows_by_name, name);

    if (!row || column <= row->last_column || column > pivot->ncolumns)
        return NULL;

    size_t held = row->pending.cap;

    if (!row->pending.len)
        VEC_PUSH(pivot->waiting, row);
    if (!row->last_column)
        buf_add_str(&row->pending, row->name);
    buf_add_repeated(&row->pending, ',', column - row->last_column);
    buf_add_str(&row->pending, value);
    row->last_column = column;
    pivot->pending_bytes += row->pending.cap - held;
    if (pivot->pending_bytes > pivot->band_bytes)
        write_band(pivot);
    return row;
}

int pivot_finish(struct pivot *pivot, struct err *err)
{
    VEC_EACH (row, pivot->rows) {
        buf_add_repeated(&(*row)->pending, ',', pivot->ncolumns - (*row)->last_column);
        buf_add_char(&(*row)->pending, '\n');
        write_pending(pivot, *row);
    }
    if (close(pivot->fd) < 0 && !pivot->error)
        pivot->error = errno;
    pivot->fd = -1;
    errno = pivot->error;
    return pivot->error ? err_errno(err, "cannot write '%s'", pivot->path) : 0;
}

void pivot_release(struct pivot *pivot)
{
    if (pivot->path && pivot->fd >= 0)
        close(pivot->fd);
    free(pivot->path);
    VEC_EACH (row, pivot->rows)
        buf_release(&(*row)->pending);
    VEC_RELEASE(pivot->rows);
    VEC_RELEASE(pivot->waiting);
    text_map_release(&pivot->rows_by_name);
    arena_release(&pivot->arena);
    *pivot = (struct pivot){0};
}
