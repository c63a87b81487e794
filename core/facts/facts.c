#include "core/base/utf8.h"
#include "core/facts/parts.h"

#define MAX_ERROR_CHARACTERS 500

#define RELEASE_LIST(list, row, COLUMNS, heading, sentence) VEC_RELEASE(facts->list);

void facts_release(struct facts *facts)
{
    FACT_TABLES(RELEASE_LIST)
    intern_release(&facts->texts);
}

_Static_assert(offsetof(struct query_fact, id) == 0 && offsetof(struct stage_fact, id) == 0,
               "find_first reads the id at the start of a row");

static const void *find_first(const void *rows, size_t count, size_t row_size, int64_t id)
{
    const int64_t *found = NULL;

    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const int64_t *row = (const int64_t *)rows + middle * (row_size / sizeof *row);

        if (*row == id)
            found = row;
        if (*row < id)
            low = middle + 1;
        else
            high = middle;
    }
    return found;
}

const struct query_fact *facts_find_query(const struct facts *facts, int64_t id)
{
    return find_first(facts->queries.items, facts->queries.len, sizeof(struct query_fact), id);
}

const struct stage_fact *facts_find_stage(const struct facts *facts, int64_t id)
{
    return find_first(facts->stages.items, facts->stages.len, sizeof(struct stage_fact), id);
}

struct work work_of_attempt(const struct stage_attempt *attempt, int64_t wasted_time_ms)
{
    const int64_t *sum = attempt->totals.sum;

    return (struct work){
        .tasks = attempt->totals.count,
        .failed_tasks = attempt->totals.failed,
        .task_time_ms = sum[TASK_DURATION_MS],
        .run_time_ms = sum[TASK_RUN_TIME_MS],
        .cpu_time_ms = sum[TASK_CPU_TIME_NS],
        .gc_time_ms = sum[TASK_GC_TIME_MS],
        .input_bytes = sum[TASK_INPUT_BYTES],
        .input_rows = sum[TASK_INPUT_RECORDS],
        .output_bytes = sum[TASK_OUTPUT_BYTES],
        .output_rows = sum[TASK_OUTPUT_RECORDS],
        .shuffle_read_bytes = sum[TASK_SHUFFLE_READ_BYTES],
        .shuffle_read_rows = sum[TASK_SHUFFLE_READ_RECORDS],
        .shuffle_write_bytes = sum[TASK_SHUFFLE_WRITE_BYTES],
        .shuffle_write_rows = sum[TASK_SHUFFLE_WRITE_RECORDS],
        .memory_spill_bytes = sum[TASK_MEMORY_SPILL_BYTES],
        .disk_spill_bytes = sum[TASK_DISK_SPILL_BYTES],
        .wasted_time_ms = wasted_time_ms,
    };
}

#define ADD_FIELD(type, field, name, unit, meaning) to->field = checked_add(to->field, from->field);

void work_add(struct work *to, const struct work *from)
{
    WORK_COLUMNS(ADD_FIELD)
}

static struct str line_at(const char *start)
{
    return (struct str){start, strcspn(start, "\r\n")};
}

/* Python indents the frames, and names the exception on the first line that it does not indent. */
static struct str python_exception(const char *traceback)
{
    for (const char *at = traceback; (at = strchr(at, '\n'));)
        if ((unsigned char)*++at > ' ')
            return line_at(at);
    return STR("");
}

/* The last cause in a stack trace whose first line only says that something else failed. */
static struct str wrapped_cause(const char *first_line, const char *trace)
{
    static const char *const wrappers[] = {"Exception thrown in awaitResult",
                                           "Task failed while writing rows", "Job aborted.", NULL};
    static const char opening[] = "\nCaused by: ";
    const char *cause = "";

    if (text_contains_any(first_line, wrappers))
        for (const char *at = trace; (at = strstr(at, opening));)
            cause = at += strlen(opening);
    return line_at(cause);
}

const char *facts_brief_error(struct intern_pool *texts, const char *message)
{
    static const char opening[] = "Traceback (most recent call last):";
    struct str whole = str_trim(str_of(text_or(message, "")));

    if (!whole.len)
        return NULL;

    struct str line = line_at(whole.at);
    const char *traceback = memmem(line.at, line.len, opening, sizeof opening - 1);
    struct buf brief = {0};

    buf_add_str(&brief, traceback ? str_between(line.at, traceback) : line);
    if (traceback)
        buf_add_str(&brief, python_exception(traceback));
    else if (text_ends_with(buf_text(&brief), "message=") && line.len < whole.len)
        buf_add_str(&brief, line_at(line.at + line.len + 1)); /* a FetchFailed */

    struct str cause = wrapped_cause(buf_text(&brief), whole.at);

    if (cause.len) {
        buf_reset(&brief);
        buf_add_str(&brief, cause);
    }

    const char *text = intern(texts, utf8_prefix(str_trim(buf_str(&brief)), MAX_ERROR_CHARACTERS));

    buf_release(&brief);
    return text;
}

#define DEFINE_TABLE(list, row, COLUMNS, heading, sentence) \
    TABLE_DEFINE(list##_table, row, COLUMNS, .name = #list, .title = (heading), \
                 .about = (sentence));

FACT_TABLES(DEFINE_TABLE)

TABLE_DEFINE(app_fact_table, app_fact, APP_FACT_COLUMNS, .name = "application",
             .title = "Application", .about = "The outcome and the totals of one application.");
