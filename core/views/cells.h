/* Texts that several views put in their cells. Each replaces the buffer's contents, and lasts until
 * the buffer is next used. */
#ifndef CORE_VIEWS_CELLS_H
#define CORE_VIEWS_CELLS_H

#include "core/base/buf.h"

/* "1,2,3" */
const char *id_list_text(struct buf *out, const int64_t *ids, size_t count);
/* With line breaks and tabs spelled \n and \t. NULL stays NULL. */
const char *one_line_text(struct buf *out, const char *text);

#endif
