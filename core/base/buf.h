/* A growable byte buffer. Zeroed means empty. Loops reset and reuse one. */
#ifndef CORE_BASE_BUF_H
#define CORE_BASE_BUF_H

#include <stdarg.h>

#include "core/base/alloc.h"
#include "core/base/str.h"

struct buf {
    char *data; /* not terminated: see buf_text */
    size_t len, cap;
};

/* Makes room for `extra` more bytes and a NUL, and returns where they go. */
static inline char *buf_reserve(struct buf *buf, size_t extra)
{
    if (UNLIKELY(!buf->data || extra >= buf->cap - buf->len)) {
        buf->cap = MAX(MAX(buf->len + extra + 1, 64), buf->cap + buf->cap / 2);
        buf->data = xrealloc(buf->data, buf->cap, 1);
    }
    return buf->data + buf->len;
}

static inline void buf_add(struct buf *buf, const void *bytes, size_t len)
{
    char *to = buf_reserve(buf, len);

    if (len)
        memcpy(to, bytes, len);
    buf->len += len;
}

static inline void buf_add_char(struct buf *buf, char byte)
{
    *buf_reserve(buf, 1) = byte;
    buf->len++;
}

static inline void buf_add_str(struct buf *buf, struct str slice)
{
    buf_add(buf, slice.at, slice.len);
}

static inline void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

static inline void buf_reset(struct buf *buf)
{
    buf->len = 0;
}

/* The contents as a C string, never NULL, valid until the buffer next changes. */
static inline const char *buf_text(struct buf *buf)
{
    *buf_reserve(buf, 0) = '\0';
    return buf->data;
}

static inline struct str buf_str(struct buf *buf)
{
    return (struct str){buf_text(buf), buf->len};
}

void buf_add_int(struct buf *buf, int64_t value);
void buf_add_repeated(struct buf *buf, char byte, size_t count);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Hands the contents over as a C string that the caller frees, and leaves the buffer empty. */
char *buf_detach(struct buf *buf);
void buf_release(struct buf *buf);

#endif
