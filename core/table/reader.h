/* Reads back a table that this or an earlier release wrote. Columns are found by name: one that
 * the file lacks is absent, and one that the table lacks (appIndex, say) is ignored. */
#ifndef CORE_TABLE_READER_H
#define CORE_TABLE_READER_H

#include "core/base/err.h"
#include "core/table/table.h"

/* The records of one CSV file, a block at a time. */
struct csv_reader {
    char *path;
    int fd;
    bool at_end;
    struct buf block;
    size_t consumed;
    size_t nrecords;
    struct str record;     /* the current record's bytes as stored, with its line end */
    VEC(struct str) cells; /* after csv_reader_split: terminated; `at` is NULL if absent */
    struct buf unquoted;
};

/* A missing file has no records, since an empty table has no file. Close it also on failure. */
int csv_reader_open(struct csv_reader *in, const char *directory, const char *table_name,
                    struct err *err);
/* 1 with the next record (the first is the header), 0 at the end, -1 on error. */
int csv_reader_next(struct csv_reader *in, struct err *err);
/* Fills `cells` from the current record. Unless `raw`, the guard of a formula is taken off. */
int csv_reader_split(struct csv_reader *in, bool raw, struct err *err);
void csv_reader_close(struct csv_reader *in);

/* How many cells a whole record has. */
size_t record_count_cells(struct str record);
/* Takes the first cell, as it is written, and the separator after it off `record`. */
struct str record_take_cell(struct str *record);

typedef int row_visitor(void *context, const void *row, struct err *err);

/* Calls `visit` with each row, as the table's struct. The row and its text last for the call.
 * `raw` says how the file was written. A visitor's -1 stops the reading and is returned. */
int table_read(const struct table_def *table, const char *directory, bool raw, row_visitor *visit,
               void *context, struct err *err);

#endif
