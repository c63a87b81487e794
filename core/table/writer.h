/* Streams the rows of one table to its CSV file, and optionally to a text report. No row is kept,
 * and a table without rows leaves no file. */
#ifndef CORE_TABLE_WRITER_H
#define CORE_TABLE_WRITER_H

#include "core/base/outfile.h"
#include "core/table/text.h"

#define APP_INDEX_COLUMN "appIndex"

struct table_style {
    bool raw_csv;        /* do not guard formula cells */
    bool with_app_index; /* lead with an appIndex column of 1s */
    size_t text_rows;    /* how many rows the text report shows */
};

struct table_writer {
    const struct table_def *table;
    struct table_style style;
    struct outfile file;
    struct buf *report;
    struct text_table grid;
    size_t nrows;
};

/* `report` may be NULL; otherwise the table's text is appended to it on closing. */
void table_writer_open(struct table_writer *out, const struct table_def *table,
                       const char *directory, enum outfile_mode mode, struct table_style style,
                       struct buf *report);
/* `row` is the table's own struct. Its text is borrowed for the call only. */
void table_add(struct table_writer *out, const void *row);
/* Reports any write error since opening, and releases `out` either way. */
int table_writer_close(struct table_writer *out, struct err *err);

#endif
