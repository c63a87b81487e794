/* stream_batches.csv. It is written from the packed batches, since there can be millions. */
#include "core/facts/parts.h"
#include "core/views/own_tables.h"

/* clang-format off */
#define BATCH_CELLS(Y, X) \
    Y(X, TEXT, stream_id, "streamId", "id", "Streaming query", stream->id) \
    Y(X, TEXT, run_id, "runId", "id", "Its run", stream->run_id) \
    Y(X, INT, id, "batchId", "id", "Micro-batch", of[BATCH_ID]) \
    Y(X, INT, start_ms, "startTime", "epoch ms", "When it was triggered", of[BATCH_START_MS]) \
    Y(X, INT, duration_ms, "durationMs", "ms", "From its trigger to its commit", of[BATCH_DURATION_MS]) \
    Y(X, INT, input_rows, "inputRows", "count", "Rows read from the sources", of[BATCH_INPUT_ROWS]) \
    Y(X, INT, output_rows, "outputRows", "count", "Rows written, if the sink counts them", of[BATCH_OUTPUT_ROWS]) \
    Y(X, DECIMAL, input_rate, "inputRowsPerSecond", "rows/s", "How fast its rows arrived", decimal_ratio(of[BATCH_ARRIVAL_MILLIROWS], 1000, 1)) \
    Y(X, DECIMAL, processed_rate, "processedRowsPerSecond", "rows/s", "Its input rows over its duration", rows_per_second(of[BATCH_INPUT_ROWS], of[BATCH_DURATION_MS])) \
    STREAM_PHASES(Y, X) \
    STREAM_LEVELS(Y, X) \
    Y(X, INT, removed_rows, "stateRowsRemoved", "count", "Rows that it removed from the state", of[BATCH_STATE_REMOVED_ROWS])
/* clang-format on */

#define BATCH_COLUMNS(X) BATCH_CELLS(COMPUTED_COLUMN, X)
TABLE_ROW(batch_row, BATCH_COLUMNS);

static void stream_batches_rows(const struct profile *profile, SINK(batch_row) out)
{
    VEC_EACH (entry, profile->app->streams) {
        const struct stream_run *stream = *entry;

        for (struct batch_reader in = batch_reader_of(stream); batch_reader_next(&in);) {
            const int64_t *of = in.batch.of;

            table_add(out, &(struct batch_row){BATCH_CELLS(COMPUTED_CELL, )});
        }
    }
}

VIEW_DEFINE(stream_batches, batch_row, BATCH_COLUMNS, .name = "stream_batches",
            .title = "Stream Batches",
            .about = "One row per micro-batch, with its rows, its phases and the state it left.");
