/* From stored bytes to UTF-8 text. Compression and encoding are told by content. */
#ifndef CORE_INPUT_DECODE_H
#define CORE_INPUT_DECODE_H

#include "core/input/feed.h"

#define BYTE_ORDER_MARK STR("\xEF\xBB\xBF")
/* Enough for any magic number, and to tell text from binary data. */
#define DECODE_HEAD_LEN 1024

/* Takes over `stored`, and stacks on it the decoders that it needs. The feed holds the text's first
 * DECODE_HEAD_LEN bytes, or all of a shorter one. On failure it returns NULL, and `foreign` says
 * whether the cause is an unsupported kind of file rather than damage. */
struct feed *decode_text(struct stream *stored, bool *foreign, struct err *err);

#endif
