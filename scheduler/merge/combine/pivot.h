/* Writes a CSV file of named rows and one column for each application, given its cells column by
 * column. Neither the file nor one of its rows has to fit in memory.
 *
 * The caller gives the same cells twice. pivot_measure() learns each row's length, and so its place
 * in the file. pivot_place() gathers a band of columns, and writes each row's piece of it to that
 * place. Time is linear in the file's size, and memory is a band plus the rows' names.
 *
 * If each column brings rows of its own, the file would grow with the square of their number. So
 * past `max_rare_cells`, the rows with a value in under one of PIVOT_RARE_ONE_IN columns are left
 * out.
 *
 * Names and values are CSV cells as they are written, quotes included. Columns count from 1. Of two
 * cells with one name in one column, the first is kept. */
#ifndef SCHEDULER_MERGE_COMBINE_PIVOT_H
#define SCHEDULER_MERGE_COMBINE_PIVOT_H

#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/buf.h"
#include "core/base/err.h"
#include "core/base/map.h"

#define PIVOT_RARE_ONE_IN 100

struct pivot_row {
    struct str name;
    size_t ncells;      /* the columns that have a value */
    size_t value_bytes; /* of all those values */
    size_t last_column; /* that of the latest cell, in either pass */
    off_t offset;       /* where `pending` goes */
    struct buf pending;
    void *note; /* the caller's */
};

/* Set the first three fields and zero the rest. */
struct pivot {
    size_t ncolumns;
    size_t band_bytes;
    size_t max_rare_cells;        /* empty ones included */
    size_t nleft_out;             /* rows, once the file is open */
    VEC(struct pivot_row *) rows; /* by name, once the file is open */
    struct text_map rows_by_name;
    struct arena arena;
    VEC(struct pivot_row *) waiting; /* the rows with pending text */
    size_t pending_bytes;
    char *path;
    int fd;
    int error; /* the first errno */
};

/* Both return the cell's row, or NULL if the cell is not kept. */
struct pivot_row *pivot_measure(struct pivot *pivot, size_t column, struct str name,
                                struct str value);
struct pivot_row *pivot_place(struct pivot *pivot, size_t column, struct str name,
                              struct str value);

/* Between the passes. `header` is the first line, with its end. */
int pivot_open(struct pivot *pivot, const char *path, struct str header, struct err *err);
/* After the second pass. It reports any write error since opening. */
int pivot_finish(struct pivot *pivot, struct err *err);
void pivot_release(struct pivot *pivot);

#endif
