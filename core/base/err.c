#include "core/base/err.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A long path must not push the cause out of the message, so the context gives way first. */
PRINTF_LIKE(3, 0)
static void describe(struct err *err, const char *cause, const char *format, va_list arguments)
{
    struct err joined = {0};
    size_t cause_len = MIN(strlen(cause), sizeof joined.message * 3 / 4);

    vsnprintf(joined.message, sizeof joined.message - cause_len - 2, format, arguments);
    if (*cause) {
        size_t len = strlen(joined.message);

        snprintf(joined.message + len, sizeof joined.message - len, ": %.*s", (int)cause_len,
                 cause);
    }
    *err = joined;
}

void err_describe(struct err *err, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    describe(err, "", format, arguments);
    va_end(arguments);
}

void err_describe_errno(struct err *err, const char *format, ...)
{
    int saved = errno;
    va_list arguments;

    va_start(arguments, format);
    describe(err, strerror(saved), format, arguments);
    va_end(arguments);
    errno = err->system_error = saved;
}

void err_add_context(struct err *err, const char *format, ...)
{
    int system_error = err->system_error;
    va_list arguments;

    va_start(arguments, format);
    describe(err, err->message, format, arguments);
    va_end(arguments);
    err->system_error = system_error;
}

void err_add_advice(struct err *err, const char *advice)
{
    size_t len = strlen(err->message);

    snprintf(err->message + len, sizeof err->message - len, "; %s", advice);
}
