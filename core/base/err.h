/* The one error type. A function that can fail returns 0 or -1 and describes the failure here;
 * only the top of a process prints it. Every setter returns -1, so `return err_set(...)` works. */
#ifndef CORE_BASE_ERR_H
#define CORE_BASE_ERR_H

#include "core/base/alloc.h"

struct err {
    char message[1024];
    /* The errno of err_errno(), 0 after err_set(), and kept by err_wrap(). Every source of logs
     * gives ENOENT for what is not there, and EHOSTDOWN once its server has been given up. */
    int system_error;
};

void err_describe(struct err *err, const char *format, ...) PRINTF_LIKE(2, 3);
void err_describe_errno(struct err *err, const char *format, ...) PRINTF_LIKE(2, 3);
void err_add_context(struct err *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* "the message so far; ADVICE" */
void err_add_advice(struct err *err, const char *advice);

/* Macros, so that compilers and analysers see the -1. */
#define err_set(...) (err_describe(__VA_ARGS__), err_failure())
/* "MESSAGE: what errno says" */
#define err_errno(...) (err_describe_errno(__VA_ARGS__), err_failure())
/* "CONTEXT: the message so far" */
#define err_wrap(...) (err_add_context(__VA_ARGS__), err_failure())

static inline int err_failure(void)
{
    return -1;
}

#endif
