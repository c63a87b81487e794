/* Tables as boxed text, for profile.log and the other reports that people read. */
#ifndef CORE_TABLE_TEXT_H
#define CORE_TABLE_TEXT_H

#include "core/table/table.h"

/* A grid of cells, header first. Set the first two fields and zero the rest. */
struct text_table {
    size_t ncolumns;
    size_t max_rows; /* further rows are only counted */
    size_t ncells;
    struct buf cells; /* each one terminated */
};

/* Trims `text`, and spells line breaks and tabs as \n, \t and so on, so that it stays one line. */
void text_add_escaped(struct buf *out, struct str text);
/* The same for a terminal, which would obey any other control character: each becomes a space. */
void text_add_one_line(struct buf *out, struct str text);
/* The same, cut to end in "..." if it is too long. */
void text_add_clipped(struct buf *out, struct str text, size_t max_characters);

/* NULL reads "null". */
void text_table_add_cell(struct text_table *grid, const char *text);
/* These add the table's cells, which may be only the end of the grid's row. */
void text_table_add_header(struct text_table *grid, const struct table_def *table);
void text_table_add_row(struct text_table *grid, const struct table_def *table, const void *row);

/* Appends the first `nlines`, of which the header is one. */
void text_table_add_box(const struct text_table *grid, size_t nlines, struct buf *out);
/* Appends the heading and the box, or a line that says that there are no rows. */
void text_table_render(const struct text_table *grid, const char *title, struct buf *out);
void text_table_release(struct text_table *grid);

#endif
