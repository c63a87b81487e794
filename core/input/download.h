/* A History Server's download: a zip that is made on the fly, and can only be read from its start.
 *
 * One that holds a single file is simply streamed. One that holds a rolling directory has the parts
 * in any order, so it is read to its end first. Its last DOWNLOAD_KEPT_MIB stay in memory, which is
 * usually all of it; anything earlier is fetched again. Nothing is written to disk. */
#ifndef CORE_INPUT_DOWNLOAD_H
#define CORE_INPUT_DOWNLOAD_H

#include "core/input/log.h"
#include "core/input/stream.h"

#define DOWNLOAD_KEPT_MIB 64

struct download;

/* Sets one of the two, and the other to NULL: `whole` to the zip's bytes, or `download`. */
int download_open(const char *address, struct stream **whole, struct download **download,
                  struct err *err);
/* The log inside, which has at least one part. */
const struct log *download_log(const struct download *download);
/* A zip_archive's `open_at`. Only one such stream may be open at a time. */
struct stream *download_at(void *download, int64_t offset, struct err *err);
/* May be called with NULL. */
void download_free(struct download *download);

#endif
