/* data_source_information: every scan of every version of every plan. */
#include "core/facts/scan_text.h"
#include "core/views/plans/plan_views.h"

/* clang-format off */
#define DATA_SOURCE_COLUMNS(X) \
    X(INT, sql_id, "sqlID", "id", "SQL execution") \
    X(INT, version, "sql_plan_version", "version", "0 for the first plan; each re-plan adds 1") \
    X(INT, node_id, "nodeId", "id", "The scan's node in that version of the plan") \
    X(TEXT, format, "format", "text", "Format of the data; \"gpu\" leads that of a GPU scan") \
    X(INT, buffer_ms, "buffer_time", "ms", "Time spent fetching the data for the GPU") \
    X(INT, scan_ms, "scan_time", "ms", "Time that the tasks spent in the scan") \
    X(INT, bytes, "data_size", "bytes", "Size of the files read") \
    X(INT, decode_ms, "decode_time", "ms", "Time spent decoding on the GPU") \
    X(TEXT, location, "location", "text", "Path or table, as far as the plan spells it out") \
    X(TEXT, pushed_filters, "pushedFilters", "text", "Filters that the source was handed") \
    X(TEXT, schema, "schema", "text", "Columns read, with their types") \
    X(TEXT, data_filters, "data_filters", "text", "Filters on the files' own columns") \
    X(TEXT, partition_filters, "partition_filters", "text", "Filters on partition columns") \
    X(BOOL, is_final, "from_final_plan", "flag", "The last version, which alone has figures")
/* clang-format on */

TABLE_ROW(data_source_row, DATA_SOURCE_COLUMNS);

struct found_source {
    const struct plan_scan *scan;
    struct data_source source;
};

/* The cell that a scan's metric goes into, or NULL. */
static int64_t *cell_for(struct data_source_row *row, const char *metric,
                         enum spark_runtime runtime)
{
    if (text_equal(metric, "scan time") || text_equal(metric, "Native.io_time") ||
        (runtime == RUNTIME_PHOTON && text_equal(metric, "cumulative time")))
        return &row->scan_ms;
    if (text_equal(metric, "size of files read") || text_equal(metric, "Native.bytes_scanned"))
        return &row->bytes;
    if (text_equal(metric, "GPU decode time") || text_equal(metric, "Native.elapsed_compute"))
        return &row->decode_ms;
    return text_equal(metric, "buffer time") ? &row->buffer_ms : NULL;
}

/* A row without its texts. */
static struct data_source_row row_of(const struct app *app, const struct query *query,
                                     const struct plan_scan *scan)
{
    struct data_source_row row = {.sql_id = query->id,
                                  .version = scan->version,
                                  .node_id = scan->node_id,
                                  .is_final = scan->version == query->plan.version};

    if (!row.is_final)
        return row;

    const struct plan_node *node = &query->plan.nodes[scan->node_id];

    for (uint32_t i = 0; i < node->nmetrics; i++) {
        const struct plan_metric *metric = &node->metrics[i];
        int64_t *cell = cell_for(&row, metric->name, app->runtime);
        struct stats stats;
        int places;

        if (!cell || !plan_metric_stats(app, query, metric, &stats, &places))
            continue;
        for (*cell = stats.total; places > 0; places--)
            *cell /= 10;
        if (text_equal(metric->type, "nsTiming"))
            *cell /= NS_PER_MS;
    }
    return row;
}

int64_t data_source_bytes(const struct app *app, const struct query *query,
                          const struct plan_scan *scan)
{
    return row_of(app, query, scan).bytes;
}

enum { FORMAT, LOCATION, PUSHED_FILTERS, SCHEMA, DATA_FILTERS, PARTITION_FILTERS, TEXT_CELLS };

static void add_or_unknown(struct buf *cell, struct str text)
{
    buf_add_str(cell, words_or(text, STR(UNKNOWN_CELL)));
}

static void set_texts(struct data_source_row *row, const struct data_source *source,
                      struct buf cells[TEXT_CELLS])
{
    for (size_t i = 0; i < TEXT_CELLS; i++)
        buf_reset(&cells[i]);
    if (source->on_gpu && source->format.at && !words_start_with(source->format, "gpu"))
        buf_add_text(&cells[FORMAT], "gpu");
    add_or_unknown(&cells[FORMAT], source->format);
    add_or_unknown(&cells[LOCATION], source->location);
    if (source->runtime_filters.at) {
        buf_add_text(&cells[PUSHED_FILTERS], "filters=[");
        add_or_unknown(&cells[PUSHED_FILTERS], source->pushed_filters);
        buf_add_text(&cells[PUSHED_FILTERS], "],runtimeFilters=[");
        buf_add_str(&cells[PUSHED_FILTERS], source->runtime_filters);
        buf_add_char(&cells[PUSHED_FILTERS], ']');
    } else {
        add_or_unknown(&cells[PUSHED_FILTERS], source->pushed_filters);
    }
    buf_add_str(&cells[SCHEMA], source->schema);
    add_or_unknown(&cells[DATA_FILTERS], source->data_filters);
    add_or_unknown(&cells[PARTITION_FILTERS], source->partition_filters);

    row->format = buf_text(&cells[FORMAT]);
    row->location = buf_text(&cells[LOCATION]);
    row->pushed_filters = buf_text(&cells[PUSHED_FILTERS]);
    row->schema = buf_text(&cells[SCHEMA]);
    row->data_filters = buf_text(&cells[DATA_FILTERS]);
    row->partition_filters = buf_text(&cells[PARTITION_FILTERS]);
}

static int compare_slices(struct str a, struct str b)
{
    int order = a.len && b.len ? memcmp(a.at, b.at, MIN(a.len, b.len)) : 0;

    return order ? order : COMPARE(a.len, b.len);
}

static int compare_sources(const void *left, const void *right)
{
    const struct found_source *a = left, *b = right;
    int order = COMPARE(a->scan->version, b->scan->version);

    if (!order)
        order = compare_slices(a->source.location, b->source.location);
    if (!order)
        order = compare_slices(a->source.schema, b->source.schema);
    return order ? order : COMPARE(a->scan->node_id, b->scan->node_id);
}

static void data_sources_rows(const struct profile *profile, SINK(data_source_row) out)
{
    bool iceberg = uses_iceberg(profile->app);
    VEC(struct found_source) found = {0};
    struct buf cells[TEXT_CELLS] = {0};

    VEC_EACH (each, profile->app->queries) {
        const struct query *query = *each;
        struct data_source source;

        found.len = 0;
        VEC_EACH (scan, query->scans)
            if (data_source_of(scan, iceberg, &source))
                VEC_PUSH(found, (struct found_source){scan, source});
        VEC_SORT(found, compare_sources);
        VEC_EACH (one, found) {
            struct data_source_row row = row_of(profile->app, query, one->scan);

            set_texts(&row, &one->source, cells);
            table_add(out, &row);
        }
    }
    for (size_t i = 0; i < TEXT_CELLS; i++)
        buf_release(&cells[i]);
    VEC_RELEASE(found);
}

VIEW_DEFINE(data_sources, data_source_row, DATA_SOURCE_COLUMNS, .name = "data_source_information",
            .title = "Data Source Information",
            .about = "A scan of files or of a table, in one version of a query's plan.");
