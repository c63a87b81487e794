/* When the writer's changes become durable. */
#include "core/base/clock.h"
#include "core/store/store.h"

#define COMMIT_INTERVAL_MS 2000

int store_commit(struct store *store, struct err *err)
{
    database_execute(&store->db, "COMMIT; BEGIN IMMEDIATE");
    store->committed_at_ms = clock_now_ms();
    return store_check(store, err);
}

int store_commit_now_and_then(struct store *store, struct err *err)
{
    if (store->is_writer && clock_now_ms() - store->committed_at_ms >= COMMIT_INTERVAL_MS)
        return store_commit(store, err);
    return store_check(store, err);
}

int store_finish(struct store *store, struct err *err)
{
    database_execute(&store->db, "UPDATE store_state SET isChanging = 0; COMMIT");
    return store_check(store, err);
}
