/* A thread that fills a small ring of blocks ahead of the parser. */
#ifndef CORE_INPUT_READ_AHEAD_H
#define CORE_INPUT_READ_AHEAD_H

#include "core/input/block.h"

struct read_ahead;

/* `source` is the thread's until read_ahead_next() gives 0 or -1, or the thread is stopped. NULL if
 * no thread can be started. */
struct read_ahead *read_ahead_start(struct block_source *source);
/* Gives back the last block, and waits for the next. Returns as block_fill does. */
int read_ahead_next(struct read_ahead *ahead, const struct block **block, struct err *err);
/* Waits for the read in progress, if any. May be called with NULL. */
void read_ahead_stop(struct read_ahead *ahead);

#endif
