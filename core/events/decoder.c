/* Dispatch: the event's name is read off the front of the line, and picks the decoder. */
#include "core/events/decoder.h"

#include "core/events/families.h"

#define CORE_EVENT "SparkListener"
#define SQL_EVENT "org.apache.spark.sql.execution.ui.SparkListener"
#define STREAM_EVENT "org.apache.spark.sql.streaming.StreamingQueryListener$Query"
#define EVENT(name, decode) {{name, sizeof(name) - 1}, decode}

/* The most frequent come first. Task starts are listed only to be passed over sooner. */
static const struct {
    struct str name;
    event_decoder *decode;
} events[] = {
    EVENT(CORE_EVENT "TaskEnd", decode_task_end),
    EVENT(CORE_EVENT "TaskStart", NULL),
    EVENT(CORE_EVENT "StageSubmitted", decode_stage_submitted),
    EVENT(CORE_EVENT "StageCompleted", decode_stage_completed),
    EVENT(CORE_EVENT "JobStart", decode_job_start),
    EVENT(CORE_EVENT "JobEnd", decode_job_end),
    EVENT(SQL_EVENT "SQLExecutionStart", decode_query_start),
    EVENT(SQL_EVENT "SQLExecutionEnd", decode_query_end),
    EVENT(SQL_EVENT "SQLAdaptiveExecutionUpdate", decode_plan_update),
    EVENT(SQL_EVENT "DriverAccumUpdates", decode_driver_updates),
    EVENT(STREAM_EVENT "ProgressEvent", decode_stream_progress),
    EVENT(STREAM_EVENT "StartedEvent", decode_stream_start),
    EVENT(STREAM_EVENT "TerminatedEvent", decode_stream_end),
    EVENT(CORE_EVENT "StageExecutorMetrics", decode_stage_executor_metrics),
    EVENT(CORE_EVENT "ExecutorAdded", decode_executor_added),
    EVENT(CORE_EVENT "ExecutorRemoved", decode_executor_removed),
    EVENT(CORE_EVENT "BlockManagerAdded", decode_block_manager_added),
    EVENT(CORE_EVENT "BlockManagerRemoved", decode_block_manager_removed),
    EVENT(CORE_EVENT "ResourceProfileAdded", decode_resource_profile),
    EVENT(CORE_EVENT "EnvironmentUpdate", decode_environment),
    EVENT(CORE_EVENT "ApplicationStart", decode_application_start),
    EVENT(CORE_EVENT "ApplicationEnd", decode_application_end),
    EVENT(CORE_EVENT "LogStart", decode_log_start),
    EVENT("DBCEventLoggingListenerMetadata", decode_log_start),
    EVENT("com.nvidia.spark.rapids.SparkRapidsBuildInfoEvent", decode_rapids_build_info),
};

void decoder_init(struct decoder *decoder, struct app *app, const struct scanner *scanner)
{
    *decoder = (struct decoder){.app = app, .scanner = scanner};
}

void decoder_release(struct decoder *decoder)
{
    buf_release(&decoder->text);
    buf_release(&decoder->other_text);
    VEC_RELEASE(decoder->accumulables);
    for (size_t i = 0; i < ARRAY_LEN(decoder->pairs); i++)
        VEC_RELEASE(decoder->pairs[i]);
    VEC_RELEASE(decoder->numbers);
    VEC_RELEASE(decoder->plan.nodes);
    VEC_RELEASE(decoder->plan.metrics);
    VEC_RELEASE(decoder->plan.metadata);
    id_map_release(&decoder->settings_by_hash);
    id_map_release(&decoder->live_by_host);
}

#define NAME_FIELD(X) X("Event", cursor_string(c, to))
JSON_OBJECT(find_name, struct str, NAME_FIELD)

/* Spark writes the name first. In an edited log it can be anywhere. */
static struct str event_name(struct decoder *decoder, struct cursor c)
{
    struct str name = {0};
    bool found = cursor_take(&c, "{\"Event\":") ? cursor_string(&c, &name) : find_name(&c, &name);

    return found ? decoded(decoder, name) : (struct str){0};
}

/* An event that is passed over is not parsed, but a cut one shows at its end. */
static enum line_kind pass_over(struct str line)
{
    line = str_trim(line);
    return line.at[line.len - 1] == '}' ? LINE_EVENT : LINE_MALFORMED;
}

static bool is_server_event(struct str name)
{
    static const char *const families[] = {
        "org.apache.spark.sql.connect.service.SparkListenerConnect",
        "org.apache.spark.sql.hive.thriftserver.ui.SparkListenerThriftServer",
        "org.apache.kyuubi.engine.spark.events.",
    };

    for (size_t i = 0; i < ARRAY_LEN(families); i++)
        if (name.len > strlen(families[i]) && !memcmp(name.at, families[i], strlen(families[i])))
            return true;
    return false;
}

enum line_kind decoder_take_line(struct decoder *decoder, struct str line)
{
    struct cursor c = cursor_over(line, decoder->scanner);
    struct str name = event_name(decoder, c);

    if (!name.at)
        return cursor_at_end(&c) ? LINE_BLANK : LINE_MALFORMED;
    for (size_t i = 0; i < ARRAY_LEN(events); i++) {
        if (!str_equal(name, events[i].name))
            continue;
        if (!events[i].decode)
            return pass_over(line);
        decoder->plan_too_deep = false;
        if (events[i].decode(decoder, &c))
            return LINE_EVENT;
        return decoder->plan_too_deep ? LINE_TOO_DEEP : LINE_MALFORMED;
    }

    decoder->app->serves_clients |= is_server_event(name);

    /* Other programs write JSON with an "Event" too. Spark's are named for a listener or a class.
     */
    bool is_sparks =
        memmem(name.at, name.len, "Listener", strlen("Listener")) || memchr(name.at, '.', name.len);

    return is_sparks ? pass_over(line) : LINE_MALFORMED;
}
