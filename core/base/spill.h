/* Memory that is kept in a temporary file, for a model that would not fit otherwise.
 *
 * Once spilling has started, arenas and arrays take their large blocks from a mapping of that file.
 * A timer has the kernel let go of the mapped pages whenever too many are resident. What is
 * touched again comes back by itself, so no reader of the model knows the difference.
 *
 * The file is in $TMPDIR or /var/tmp, and has no name. If it cannot be made or grown, blocks come
 * from the heap as before. */
#ifndef CORE_BASE_SPILL_H
#define CORE_BASE_SPILL_H

#include <stdbool.h>
#include <stddef.h>

/* These three are for the main thread, and may be repeated. After the stop, the file goes with its
 * last block. */
void spill_start(void);
/* For walks over the whole model, which would wait for the disk at every page that has left the
 * cache. Until the stop, a frequent signal cuts short any sleep or poll of the main thread. */
void spill_read_ahead(void);
void spill_stop(void);

/* A block that is not cleared. NULL if it is to come from the heap. */
void *spill_alloc(size_t size);
bool spill_holds(const void *block);
/* Frees a block of either kind. */
void spill_free(void *block);

#endif
