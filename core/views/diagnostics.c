/* The two tables of --enable-diagnostic-views: how work is spread over a stage's tasks. */
#include "core/views/longest_first.h"
#include "core/views/stage_nodes.h"
#include "core/views/stage_totals.h"
#include "core/views/views.h"

/* clang-format off */
/* Four columns from the `struct stats` at spreads[index], in units of `divisor`. */
#define SPREAD(Y, X, field, name, unit, what, index, divisor) \
    Y(X, INT, field##_min, name "Min", unit, what ": the least of a task", spreads[index].min / (divisor)) \
    Y(X, INT, field##_median, name "Median", unit, what ": the median task", spreads[index].median / (divisor)) \
    Y(X, INT, field##_max, name "Max", unit, what ": the most of a task", spreads[index].max / (divisor)) \
    Y(X, INT, field##_total, name "Total", unit, what ": all tasks", spreads[index].total / (divisor))

#define STAGE_SPREADS(Y, X) \
    SPREAD(Y, X, memory_spill, "memoryBytesSpilledMB", "MiB", "Spill, at its size in memory", TASK_MEMORY_SPILL_BYTES, MIB) \
    SPREAD(Y, X, disk_spill, "diskBytesSpilledMB", "MiB", "Spill, at its size on disk", TASK_DISK_SPILL_BYTES, MIB) \
    SPREAD(Y, X, input, "inputBytesRead", "bytes", "Read from data sources", TASK_INPUT_BYTES, 1) \
    SPREAD(Y, X, output, "outputBytesWritten", "bytes", "Written to data sinks", TASK_OUTPUT_BYTES, 1) \
    SPREAD(Y, X, shuffle_read, "shuffleReadBytes", "bytes", "Shuffle data read", TASK_SHUFFLE_READ_BYTES, 1) \
    SPREAD(Y, X, shuffle_write, "shuffleWriteBytes", "bytes", "Shuffle data written", TASK_SHUFFLE_WRITE_BYTES, 1) \
    SPREAD(Y, X, fetch_wait, "shuffleReadFetchWaitTime", "ms", "Waiting for shuffle blocks", TASK_FETCH_WAIT_MS, 1) \
    SPREAD(Y, X, write_time, "shuffleWriteWriteTime", "ms", "Time writing shuffle data", TASK_SHUFFLE_WRITE_TIME_NS, NS_PER_MS)

#define APP_COLUMNS(X) \
    X(TEXT, app_name, "appName", "text", "Application name") \
    X(TEXT, app_id, "appId", "id", "Application id")

#define STAGE_COLUMNS(X) \
    X(INT, stage_id, "stageId", "id", "Stage") \
    X(INT, duration_ms, "stageDurationMs", "ms", "From its submission to its completion")

#define STAGE_DIAGNOSTIC_COLUMNS(X) \
    APP_COLUMNS(X) \
    STAGE_COLUMNS(X) \
    X(INT, tasks, "numTasks", "count", "Tasks of this attempt that ended") \
    STAGE_SPREADS(COMPUTED_COLUMN, X) \
    X(INT, semaphore_wait_ms, "gpuSemaphoreWaitTimeTotal", "ms", "Time that its tasks waited for the GPU") \
    X(TEXT, nodes, "SQL Nodes(IDs)", "list", "Plan nodes that have metrics in the stage")

enum io_figure { IO_ROWS, IO_SCAN, IO_BATCHES, IO_BUFFER, IO_WRITE, IO_FETCH, IO_DECODE, IO_DECODED, IO_FIGURE_COUNT };

/* Times keep their metric's unit: ms for `timing`, ns for `nsTiming`. */
#define IO_SPREADS(Y, X) \
    SPREAD(Y, X, rows, "outputRows", "count", "Rows put out", IO_ROWS, 1) \
    SPREAD(Y, X, scan, "scanTime", "ms or ns, as the metric", "Scanning", IO_SCAN, 1) \
    SPREAD(Y, X, batches, "outputBatches", "count", "Batches put out", IO_BATCHES, 1) \
    SPREAD(Y, X, buffer, "bufferTime", "ms or ns, as the metric", "Reading into host memory", IO_BUFFER, 1) \
    SPREAD(Y, X, write, "shuffleWriteTime", "ns", "Writing shuffle data", IO_WRITE, 1) \
    SPREAD(Y, X, fetch, "fetchWaitTime", "ms", "Waiting for shuffle blocks", IO_FETCH, 1) \
    SPREAD(Y, X, decode, "gpuDecodeTime", "ms or ns, as the metric", "Decoding on the GPU", IO_DECODE, 1) \
    SPREAD(Y, X, decoded, "decodedBatchBytes", "bytes", "Size of the batches that a GPU scan decoded", IO_DECODED, 1)

#define IO_DIAGNOSTIC_COLUMNS(X) \
    APP_COLUMNS(X) \
    X(INT, sql_id, "sqlId", "id", "SQL execution") \
    STAGE_COLUMNS(X) \
    X(INT, node_id, "nodeId", "id", "Node of the final plan") \
    X(TEXT, node_name, "nodeName", "text", "Operator") \
    IO_SPREADS(COMPUTED_COLUMN, X)
/* clang-format on */

TABLE_ROW(stage_diagnostic_row, STAGE_DIAGNOSTIC_COLUMNS);
TABLE_ROW(io_diagnostic_row, IO_DIAGNOSTIC_COLUMNS);

/* Fills the spread of each metric that STAGE_SPREADS shows; `columns` is room for its values. */
static void measure_tasks(const struct app *app, const struct stage_attempt *attempt,
                          value_list columns[static TASK_METRIC_COUNT],
                          struct stats spreads[static TASK_METRIC_COUNT])
{
    static const enum task_metric shown[] = {
        TASK_MEMORY_SPILL_BYTES, TASK_DISK_SPILL_BYTES,      TASK_INPUT_BYTES,
        TASK_OUTPUT_BYTES,       TASK_SHUFFLE_READ_BYTES,    TASK_SHUFFLE_WRITE_BYTES,
        TASK_FETCH_WAIT_MS,      TASK_SHUFFLE_WRITE_TIME_NS,
    };
    struct task_reader tasks = task_reader_of(app, attempt);

    for (struct task task; task_reader_next(&tasks, &task);)
        for (size_t i = 0; i < ARRAY_LEN(shown); i++)
            VEC_PUSH(columns[shown[i]], task.metrics[shown[i]]);
    for (size_t i = 0; i < TASK_METRIC_COUNT; i++) {
        spreads[i] = stats_of(columns[i].items, columns[i].len);
        columns[i].len = 0;
    }
}

static void stage_diagnostics_rows(const struct profile *profile, SINK(stage_diagnostic_row) out)
{
    const struct app *app = profile->app;
    value_list columns[TASK_METRIC_COUNT] = {0};
    struct stats spreads[TASK_METRIC_COUNT];
    struct stage_nodes nodes;
    ranked_list attempts = {0};

    VEC_EACH (stage, app->stages)
        for (const struct stage_attempt *attempt = (*stage)->attempts; attempt;
             attempt = attempt->next)
            VEC_PUSH(attempts,
                     (struct ranked){.duration_ms = attempt_duration_ms(attempt),
                                     .weight = attempt->totals.sum[TASK_MEMORY_SPILL_BYTES],
                                     .item = attempt});
    longest_first_sort(&attempts);
    stage_nodes_init(&nodes, app);
    VEC_EACH (ranked, attempts) {
        const struct stage_attempt *attempt = ranked->item;
        const struct stage *stage = attempt->stage;

        measure_tasks(app, attempt, columns, spreads);
        table_add(out, &(struct stage_diagnostic_row){
                           .app_name = app->name,
                           .app_id = app->id,
                           .stage_id = stage->id,
                           .duration_ms = ranked->duration_ms,
                           .tasks = attempt->totals.count,
                           .semaphore_wait_ms = attempt->semaphore_wait_ms,
                           .nodes = stage_nodes_text(
                               &nodes, stage->job ? stage->job->sql_id : NO_VALUE, stage->id),
                           STAGE_SPREADS(COMPUTED_CELL, )});
    }
    for (size_t i = 0; i < TASK_METRIC_COUNT; i++)
        VEC_RELEASE(columns[i]);
    stage_nodes_release(&nodes);
    VEC_RELEASE(attempts);
}

VIEW_DEFINE(stage_diagnostics, stage_diagnostic_row, STAGE_DIAGNOSTIC_COLUMNS,
            .name = "stage_level_diagnostic_metrics", .title = "Stage Level Diagnostic Metrics",
            .spells_null = true,
            .about = "A stage attempt, with the spread of its tasks' metrics.");

/* IO_FIGURE_COUNT if the table has no column for it. */
static enum io_figure io_figure_of(const char *metric_name)
{
    static const struct {
        const char *name;
        enum io_figure figure;
    } names[] = {
        {"number of output rows", IO_ROWS},
        {"output rows", IO_ROWS},
        {"join output rows", IO_ROWS},
        {"scan time", IO_SCAN},
        {"number of output batches", IO_BATCHES},
        {"output columnar batches", IO_BATCHES},
        {"buffer time", IO_BUFFER},
        {"shuffle write time", IO_WRITE},
        {"rs. shuffle write time", IO_WRITE},
        {"fetch wait time", IO_FETCH},
        {"GPU decode time", IO_DECODE},
        {"decoded batch bytes", IO_DECODED},
    };

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (text_equal(metric_name, names[i].name))
            return names[i].figure;
    return IO_FIGURE_COUNT;
}

/* False if the node has none of the figures in that stage. Of two metrics for one figure, the
 * later counts. */
static bool measure_node(const struct app *app, const struct query *query,
                         const struct plan_node *node, const struct stage *stage,
                         struct stats spreads[static IO_FIGURE_COUNT])
{
    bool found = false;

    for (size_t i = 0; i < node->nmetrics; i++) {
        enum io_figure figure = io_figure_of(node->metrics[i].name);
        const struct accumulator *accumulator =
            accumulator_find(app, node->metrics[i].accumulator_id);
        const struct stage_accumulator *entry = accumulator && figure != IO_FIGURE_COUNT
                                                    ? accumulator_in_stage(accumulator, stage)
                                                    : NULL;
        int places;

        if (!entry)
            continue;
        found = true;
        spreads[figure] = entry->stats;
        /* With one stage, what the driver reported is that stage's too. */
        if (node->nstages == 1 && !accumulator->stages->next_stage)
            plan_metric_stats(app, query, &node->metrics[i], &spreads[figure], &places);
    }
    return found;
}

static void rank_nodes(const struct app *app, const struct query *query, ranked_list *nodes)
{
    for (size_t id = 0; id < query->plan.nnodes; id++) {
        const struct plan_node *node = &query->plan.nodes[id];

        for (size_t i = 0; i < node->nstages; i++) {
            int64_t duration_ms = stage_duration_ms(app_find_stage(app, node->stage_ids[i]));

            VEC_PUSH(*nodes, (struct ranked){.duration_ms = value_or(duration_ms, 0),
                                             .weight = -node->stage_ids[i],
                                             .item = node,
                                             .owner = query});
        }
    }
}

static void io_diagnostics_rows(const struct profile *profile, SINK(io_diagnostic_row) out)
{
    const struct app *app = profile->app;
    ranked_list nodes = {0};

    VEC_EACH (query, app->queries)
        rank_nodes(app, *query, &nodes);
    longest_first_sort(&nodes);
    VEC_EACH (ranked, nodes) {
        const struct query *query = ranked->owner;
        const struct plan_node *node = ranked->item;
        const struct stage *stage = app_find_stage(app, -ranked->weight);
        struct stats spreads[IO_FIGURE_COUNT] = {0};

        if (measure_node(app, query, node, stage, spreads))
            table_add(out, &(struct io_diagnostic_row){.app_name = app->name,
                                                       .app_id = app->id,
                                                       .sql_id = query->id,
                                                       .stage_id = stage->id,
                                                       .duration_ms = ranked->duration_ms,
                                                       .node_id = node - query->plan.nodes,
                                                       .node_name = node->name,
                                                       IO_SPREADS(COMPUTED_CELL, )});
    }
    VEC_RELEASE(nodes);
}

VIEW_DEFINE(io_diagnostics, io_diagnostic_row, IO_DIAGNOSTIC_COLUMNS,
            .name = "io_diagnostic_metrics", .title = "IO Diagnostic Metrics",
            .about = "A plan node in one stage, with the spread of its input and output metrics.");
