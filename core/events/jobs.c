/* Events about jobs and stages. */
#include "core/events/accumulables.h"
#include "core/events/families.h"
#include "core/events/settings.h"

/* The properties of so many jobs are searched for signs of the kind of application. */
#define TELLING_JOBS 32

struct job_event {
    int64_t id, time_ms;
    struct str properties; /* as JSON */
    struct str sql_id, result, failure_reason;
    value_list *stage_ids;
};

/* A job repeats every setting, tens of kilobytes on Databricks, so the rest is left unread. */
static bool read_sql_id(struct cursor *c, struct str *id)
{
    enum cursor_step step = cursor_open(c, '{');

    for (struct str key; step == STEP_MORE; step = cursor_next(c, '}')) {
        if (!cursor_raw_key(c, &key))
            return false;
        if (str_equal(key, STR("spark.sql.execution.id")))
            return (cursor_peek(c) == '"' ? cursor_string(c, id) : cursor_span(c, id)) &&
                   cursor_leave(c);
        if (!cursor_skip_string(c))
            return false;
    }
    return step == STEP_DONE;
}

static bool read_properties(struct cursor *c, struct job_event *event)
{
    const char *start = c->at;

    if (!read_sql_id(c, &event->sql_id))
        return false;
    event->properties = str_between(start, c->at);
    return true;
}

/* clang-format off */
#define EXCEPTION_FIELD(X) X("Message", cursor_string(c, &to->failure_reason))
JSON_OBJECT(read_exception, struct job_event, EXCEPTION_FIELD)

#define RESULT_FIELDS(X) \
    X("Result", cursor_string(c, &to->result)) \
    X("Exception", read_exception(c, to))
JSON_OBJECT(read_result, struct job_event, RESULT_FIELDS)

#define JOB_FIELDS(X) \
    X("Event", cursor_skip_string(c)) \
    X("Job ID", cursor_int(c, &to->id)) \
    X("Submission Time", cursor_int(c, &to->time_ms)) \
    X("Stage Infos", cursor_skip(c)) \
    X("Stage IDs", read_numbers(c, to->stage_ids)) \
    X("Properties", read_properties(c, to)) \
    X("Completion Time", cursor_int(c, &to->time_ms)) \
    X("Job Result", read_result(c, to))
JSON_OBJECT(read_job_fields, struct job_event, JOB_FIELDS)
/* clang-format on */

/* Gives the job that the event names; NULL if it is malformed. */
static struct job *read_job(struct decoder *decoder, struct cursor *c, struct job_event *event)
{
    *event =
        (struct job_event){.id = NO_VALUE, .time_ms = NO_VALUE, .stage_ids = &decoder->numbers};
    decoder->numbers.len = 0;
    if (!read_job_fields(c, event) || !cursor_at_end(c) || event->id == NO_VALUE)
        return NULL;
    return app_job(decoder->app, event->id);
}

static const int64_t *keep_numbers(struct decoder *decoder)
{
    return arena_copy(&decoder->app->arena, decoder->numbers.items,
                      decoder->numbers.len * sizeof(int64_t));
}

static size_t sort_numbers(struct decoder *decoder)
{
    return decoder->numbers.len = sort_distinct(decoder->numbers.items, decoder->numbers.len);
}

/* Before Spark 3.3 a query does not log its settings, but its jobs carry them. */
static void learn_from_properties(struct decoder *decoder, const struct job *job, struct str json)
{
    struct app *app = decoder->app;
    struct query *query = id_map_get(&app->queries_by_id, job->sql_id);
    bool lacks_settings = query && !query->settings;
    struct cursor c = cursor_over(json, decoder->scanner);
    raw_pair_list *pairs = &decoder->pairs[0];

    if ((!lacks_settings && app->jobs.len > TELLING_JOBS) || !read_pairs(&c, pairs))
        return;
    if (lacks_settings)
        set_query_settings(decoder, query, pairs);
    VEC_EACH (pair, *pairs) {
        app->streaming |= str_equal(pair->name, STR("spark.streaming.internal.batchTime")) ||
                          str_equal(pair->name, STR("sql.streaming.queryId"));
        app->serves_clients |= str_equal(pair->name, STR("kyuubi.statement.id"));
    }
}

bool decode_job_start(struct decoder *decoder, struct cursor *c)
{
    struct job_event event;
    struct job *job = read_job(decoder, c, &event);

    if (!job)
        return false;
    job->started = true;
    job->start_ms = event.time_ms;
    str_to_int(event.sql_id, &job->sql_id);
    job->listed_stage_ids = keep_numbers(decoder);
    job->nlisted = decoder->numbers.len;
    job->nstages = sort_numbers(decoder);
    job->stage_ids = keep_numbers(decoder);
    if (event.properties.at)
        learn_from_properties(decoder, job, event.properties);
    return true;
}

bool decode_job_end(struct decoder *decoder, struct cursor *c)
{
    struct job_event event;
    struct job *job = read_job(decoder, c, &event);

    if (!job)
        return false;
    job->end_ms = event.time_ms;
    job->result = decoded_text(decoder, event.result);
    job->failure_reason = decoded_text(decoder, event.failure_reason);
    return true;
}

struct stage_event {
    int64_t id, attempt, planned_tasks, submitted_ms, completed_ms, resource_profile_id;
    struct str name, failure_reason, rdds;
    struct decoder *decoder;
};

/* clang-format off */
#define STAGE_INFO_FIELDS(X) \
    X("Stage ID", cursor_int(c, &to->id)) \
    X("Stage Attempt ID", cursor_int(c, &to->attempt)) \
    X("Stage Name", cursor_string(c, &to->name)) \
    X("Number of Tasks", cursor_int(c, &to->planned_tasks)) \
    X("RDD Info", cursor_span(c, &to->rdds)) \
    X("Parent IDs", read_numbers(c, &to->decoder->numbers)) \
    X("Details", cursor_skip(c)) \
    X("Submission Time", cursor_int(c, &to->submitted_ms)) \
    X("Completion Time", cursor_int(c, &to->completed_ms)) \
    X("Failure Reason", cursor_string(c, &to->failure_reason)) \
    X("Accumulables", read_stage_accumulables(c, &to->decoder->accumulables)) \
    X("Resource Profile Id", cursor_int(c, &to->resource_profile_id))
JSON_OBJECT(read_stage_info, struct stage_event, STAGE_INFO_FIELDS)

#define STAGE_FIELDS(X) \
    X("Event", cursor_skip_string(c)) \
    X("Stage Info", read_stage_info(c, to)) \
    X("Properties", cursor_skip(c))
JSON_OBJECT(read_stage_fields, struct stage_event, STAGE_FIELDS)
/* clang-format on */

/* Quotes within a JSON string are escaped, so this can only match a key. */
static bool has_barrier(struct str rdds)
{
    static const char flag[] = "\"Barrier\":true";

    return rdds.at && memmem(rdds.at, rdds.len, flag, sizeof flag - 1);
}

/* Both stage events carry the same description. NULL if it is malformed. */
static struct stage *update_stage(struct decoder *decoder, struct cursor *c)
{
    struct stage_event event = {.id = NO_VALUE,
                                .planned_tasks = NO_VALUE,
                                .submitted_ms = NO_VALUE,
                                .completed_ms = NO_VALUE,
                                .decoder = decoder};

    decoder->numbers.len = decoder->accumulables.len = 0;
    if (!read_stage_fields(c, &event) || !cursor_at_end(c) ||
        !is_stage_attempt(event.id, event.attempt))
        return NULL;

    struct stage_attempt *attempt = app_stage_attempt(decoder->app, event.id, event.attempt);

    if (!attempt->announced)
        attempt->is_barrier = has_barrier(event.rdds);
    attempt->announced = true;
    if (event.resource_profile_id > 0 && event.resource_profile_id <= INT32_MAX)
        attempt->resource_profile_id = (int32_t)event.resource_profile_id;
    attempt->name = text_or(decoded_text(decoder, event.name), attempt->name);
    attempt->failure_reason =
        text_or(decoded_text(decoder, event.failure_reason), attempt->failure_reason);
    attempt->planned_tasks = value_or(event.planned_tasks, attempt->planned_tasks);
    attempt->submitted_ms = value_or(event.submitted_ms, attempt->submitted_ms);
    attempt->completed_ms = value_or(event.completed_ms, attempt->completed_ms);
    if (!attempt->stage->nparents && decoder->numbers.len) {
        attempt->stage->nparents = sort_numbers(decoder);
        attempt->stage->parent_ids = keep_numbers(decoder);
    }
    return attempt->stage;
}

bool decode_stage_submitted(struct decoder *decoder, struct cursor *c)
{
    return update_stage(decoder, c);
}

bool decode_stage_completed(struct decoder *decoder, struct cursor *c)
{
    struct stage *stage = update_stage(decoder, c);

    if (stage)
        add_closing_values(decoder, stage);
    return stage;
}
