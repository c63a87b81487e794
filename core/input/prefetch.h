/* Hides a store's latency. A remote part is fetched in pieces, several at once, and the first piece
 * can be asked for before it is needed. At most about 100 MiB are held, and nothing goes to disk.
 */
#ifndef CORE_INPUT_PREFETCH_H
#define CORE_INPUT_PREFETCH_H

#include "core/input/log.h"
#include "core/input/stream.h"

/* Whether telling prefetch_log() of it would help. */
bool prefetch_suits(const struct log *log);
/* Starts on a log that this process is likely to read soon, if there is room. */
void prefetch_log(const struct log *log);

/* The stored bytes of a part, local or remote, as source_open() gives them. It also starts on the
 * parts that follow. `log` must outlast the stream. */
struct stream *prefetch_open(const struct log *log, size_t index, struct err *err);
/* Drops what has been fetched of a log and not opened; with NULL, of every log. */
void prefetch_drop(const struct log *log);

#endif
