#include "core/base/buf.h"

#include <stdio.h>

#include "core/base/number.h"

void buf_add_int(struct buf *buf, int64_t value)
{
    char *start = buf_reserve(buf, NUMBER_TEXT_MAX);

    buf->len += (size_t)(int_format(start, value) - start);
}

void buf_add_repeated(struct buf *buf, char byte, size_t count)
{
    memset(buf_reserve(buf, count), byte, count);
    buf->len += count;
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
    char *start = buf_reserve(buf, 128);
    size_t room = buf->cap - buf->len;
    va_list again;

    va_copy(again, arguments);
    int len = vsnprintf(start, room, format, arguments);
    if (len < 0)
        alloc_fail();
    if ((size_t)len >= room)
        vsnprintf(buf_reserve(buf, (size_t)len), (size_t)len + 1, format, again);
    va_end(again);
    buf->len += (size_t)len;
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

char *buf_detach(struct buf *buf)
{
    buf_text(buf);

    char *text = buf->data;

    *buf = (struct buf){0};
    return text;
}

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
