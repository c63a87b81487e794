/* The operators that the RAPIDS plugin reports, in a driver's log, as unable to run on the GPU. */
#ifndef CORE_VIEWS_DRIVER_LOG_H
#define CORE_VIEWS_DRIVER_LOG_H

#include "core/base/err.h"
#include "core/base/intern.h"
#include "core/table/table.h"

/* clang-format off */
#define UNSUPPORTED_OPERATOR_COLUMNS(X) \
    X(TEXT, name, "operatorName", "text", "Operator or expression that stayed on the CPU") \
    X(INT, count, "count", "count", "How often the log says so") \
    X(TEXT, reason, "reason", "text", "The plugin's reason")
/* clang-format on */

TABLE_ROW(unsupported_operator, UNSUPPORTED_OPERATOR_COLUMNS);
extern const struct table_def unsupported_operators_table;

/* Zeroed means empty. */
struct driver_log {
    VEC(struct unsupported_operator) operators;
    struct intern_pool texts;
};

/* `path` may be compressed or remote, like an event log. The most frequent operator comes first. */
int driver_log_read(struct driver_log *log, const char *path, struct err *err);
void driver_log_release(struct driver_log *log);

#endif
