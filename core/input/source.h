/* The stored bytes at an address, local or remote. */
#ifndef CORE_INPUT_SOURCE_H
#define CORE_INPUT_SOURCE_H

#include "core/input/stream.h"

/* From `offset` on. NULL on failure. A log that has lost its ".inprogress" since it was
 * listed is followed to its new name. */
struct stream *source_open(const char *address, int64_t offset, struct err *err);

#endif
