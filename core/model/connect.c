#include "core/model/connect.h"

#include <stddef.h>

_Static_assert(offsetof(struct connect_session, id) == 0 &&
                   offsetof(struct connect_operation, id) == 0,
               "compare_leading_ids needs the id first");

static int compare_leading_ids(const void *a, const void *b)
{
    return strcmp(**(const char **const *)a, **(const char **const *)b);
}

static void settle(value_list *ids)
{
    ids->len = sort_distinct(ids->items, ids->len);
}

void connect_finish(struct connect *connect)
{
    VEC_SORT(connect->sessions, compare_leading_ids);
    VEC_SORT(connect->operations, compare_leading_ids);
    VEC_EACH (operation, connect->operations) {
        settle(&(*operation)->sql_ids);
        settle(&(*operation)->job_ids);
    }
}

void connect_release(struct connect *connect)
{
    VEC_EACH (operation, connect->operations) {
        VEC_RELEASE((*operation)->sql_ids);
        VEC_RELEASE((*operation)->job_ids);
    }
    VEC_RELEASE(connect->sessions);
    VEC_RELEASE(connect->operations);
    text_map_release(&connect->sessions_by_id);
    text_map_release(&connect->operations_by_id);
    text_map_release(&connect->operations_by_tag);
}
