/* Events about stages. */
#include "core/events/accumulables.h"
#include "core/events/families.h"

struct stage_event {
    int64_t id, attempt, planned_tasks, submitted_ms, completed_ms, resource_profile_id;
    struct str name, failure_reason, rdds;
    const int64_t *parent_ids; /* ascending */
    size_t nparents;
    bool is_barrier, uses_cache;
    struct accumulables accumulables;
    struct event_reader *reader;
};

/* clang-format off */
#define STAGE_INFO_FIELDS(X) \
    X("Stage ID", cursor_int(c, &to->id)) \
    X("Stage Attempt ID", cursor_int(c, &to->attempt)) \
    X("Stage Name", cursor_string(c, &to->name)) \
    X("Number of Tasks", cursor_int(c, &to->planned_tasks)) \
    X("RDD Info", cursor_span(c, &to->rdds)) \
    X("Parent IDs", read_numbers(c, &to->reader->numbers)) \
    X("Details", cursor_skip(c)) \
    X("Submission Time", cursor_int(c, &to->submitted_ms)) \
    X("Completion Time", cursor_int(c, &to->completed_ms)) \
    X("Failure Reason", cursor_string(c, &to->failure_reason)) \
    X("Accumulables", read_stage_accumulables(c, to->reader, &to->accumulables)) \
    X("Resource Profile Id", cursor_int(c, &to->resource_profile_id))
JSON_OBJECT(read_stage_info, struct stage_event, STAGE_INFO_FIELDS)

#define STAGE_FIELDS(X) \
    X("Event", cursor_skip_string(c)) \
    X("Stage Info", read_stage_info(c, to)) \
    X("Properties", cursor_skip(c))
JSON_OBJECT(read_stage_fields, struct stage_event, STAGE_FIELDS)
/* clang-format on */

/* An RDD's only flags are "Barrier" and those of its storage level. Quotes within a JSON string are
 * escaped, so this can only match after a key. */
static void read_rdd_flags(struct stage_event *event)
{
    static const char set[] = "\":true", barrier[] = "\"Barrier";
    const char *start = event->rdds.at, *at = start;

    while (at && (at = memmem(at, event->rdds.len - (size_t)(at - start), set, sizeof set - 1))) {
        size_t len = sizeof barrier - 1;

        if ((size_t)(at - start) >= len && memcmp(at - len, barrier, len) == 0)
            event->is_barrier = true;
        else
            event->uses_cache = true;
        at += sizeof set - 1;
    }
}

/* Both stage events carry the same description. */
void *read_stage(struct event_reader *reader, struct cursor *c)
{
    struct stage_event event = {.id = NO_VALUE,
                                .planned_tasks = NO_VALUE,
                                .submitted_ms = NO_VALUE,
                                .completed_ms = NO_VALUE,
                                .reader = reader};
    value_list *parents = &reader->numbers;

    parents->len = 0;
    if (!read_stage_fields(c, &event) || !cursor_at_end(c) ||
        !is_stage_attempt(event.id, event.attempt))
        return NULL;
    event.name = kept(reader, event.name);
    event.failure_reason = kept(reader, event.failure_reason);
    read_rdd_flags(&event);
    event.nparents = sort_distinct(parents->items, parents->len);
    event.parent_ids = arena_copy(reader->room, parents->items, event.nparents * sizeof(int64_t));
    return arena_copy(reader->room, &event, sizeof event);
}

static struct stage *update_stage(struct decoder *decoder, const struct stage_event *event)
{
    struct stage_attempt *attempt = app_stage_attempt(decoder->app, event->id, event->attempt);

    if (!attempt->announced)
        attempt->is_barrier = event->is_barrier;
    attempt->uses_cache |= event->uses_cache;
    attempt->announced = true;
    if (event->resource_profile_id > 0 && event->resource_profile_id <= INT32_MAX)
        attempt->resource_profile_id = (int32_t)event->resource_profile_id;
    attempt->name = text_or(decoded_text(decoder, event->name), attempt->name);
    attempt->failure_reason =
        text_or(decoded_text(decoder, event->failure_reason), attempt->failure_reason);
    attempt->planned_tasks = value_or(event->planned_tasks, attempt->planned_tasks);
    attempt->submitted_ms = value_or(event->submitted_ms, attempt->submitted_ms);
    attempt->completed_ms = value_or(event->completed_ms, attempt->completed_ms);
    if (!attempt->stage->nparents && event->nparents) {
        attempt->stage->nparents = event->nparents;
        attempt->stage->parent_ids =
            arena_copy(&decoder->app->arena, event->parent_ids, event->nparents * sizeof(int64_t));
    }
    return attempt->stage;
}

bool fold_stage_submitted(struct decoder *decoder, void *read)
{
    update_stage(decoder, read);
    return true;
}

bool fold_stage_completed(struct decoder *decoder, void *read)
{
    const struct stage_event *event = read;

    add_closing_values(decoder, update_stage(decoder, event), event->accumulables);
    return true;
}
