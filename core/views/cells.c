#include "core/views/cells.h"

#include "core/table/text.h"

const char *id_list_text(struct buf *out, const int64_t *ids, size_t count)
{
    buf_reset(out);
    for (size_t i = 0; i < count; i++) {
        if (i)
            buf_add_char(out, ',');
        buf_add_int(out, ids[i]);
    }
    return buf_text(out);
}

const char *one_line_text(struct buf *out, const char *text)
{
    if (!text)
        return NULL;
    buf_reset(out);
    text_add_escaped(out, str_of(text));
    return buf_text(out);
}
