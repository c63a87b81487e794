#include "core/render/unread.h"

#define MAX_UNREAD_LOGS 5000

TABLE_DEFINE(unread_logs_table, unread_log, UNREAD_LOG_COLUMNS, .name = "unread_logs");

void unread_add(struct unread_logs *logs, const char *address, const char *why)
{
    if (logs->count++ < MAX_UNREAD_LOGS)
        VEC_PUSH(logs->first, (struct unread_log){intern(&logs->texts, str_of(address)),
                                                  intern(&logs->texts, str_of(why))});
}

void unread_add_to_page(const struct unread_logs *logs, struct page *page, const char *table_name)
{
    page_begin_named_table(page, &unread_logs_table, table_name);
    VEC_EACH (log, logs->first)
        page_add_row(page, log);
    page_end_table(page, logs->count);
}

void unread_release(struct unread_logs *logs)
{
    VEC_RELEASE(logs->first);
    intern_release(&logs->texts);
}
