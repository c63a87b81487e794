/* The stored bytes at an address, local or remote. */
#ifndef CORE_INPUT_SOURCE_H
#define CORE_INPUT_SOURCE_H

#include "core/input/stream.h"

/* From `offset` on. NULL on failure; a remote failure may also show only at the first read. */
struct stream *source_open(const char *address, int64_t offset, struct err *err);

#endif
