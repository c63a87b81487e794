/* The logs that a page cannot show, because they could not be read. */
#ifndef CORE_RENDER_UNREAD_H
#define CORE_RENDER_UNREAD_H

#include "core/base/intern.h"
#include "core/render/page.h"

/* clang-format off */
#define UNREAD_LOG_COLUMNS(X) \
    X(TEXT, address, "log", "text", "The log's address") \
    X(TEXT, why, "why", "text", "Why it could not be profiled")
/* clang-format on */

TABLE_ROW(unread_log, UNREAD_LOG_COLUMNS);

/* Zeroed means empty. It holds as many as a page takes, and counts all. */
struct unread_logs {
    VEC(struct unread_log) first;
    size_t count;
    struct intern_pool texts;
};

void unread_add(struct unread_logs *logs, const char *address, const char *why);
void unread_add_to_page(const struct unread_logs *logs, struct page *page, const char *table_name);
void unread_release(struct unread_logs *logs);

#endif
