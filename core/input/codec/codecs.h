/* The decoders. Each takes over a feed that stands at its format's first byte, and accepts whole
 * streams placed end to end. One whose input stops early gives what it has, and is `cut`. */
#ifndef CORE_INPUT_CODEC_CODECS_H
#define CORE_INPUT_CODEC_CODECS_H

#include "core/input/feed.h"

#define LZ4_JAVA_MAGIC "LZ4Block"
#define SNAPPY_JAVA_MAGIC "\x82SNAPPY\0"
#define GZIP_MAGIC "\x1f\x8b\x08"

decoder_maker zstd_decoder, lz4_decoder, snappy_decoder, lzf_decoder, gzip_decoder;
/* To UTF-8, from the encoding that the byte-order mark names. */
decoder_maker unicode_decoder;

/* For a decoder whose input has ended too soon, or failed: `rc` is feed_fill's. */
static inline int decoder_stop(struct stream *decoder, int rc)
{
    decoder->cut = rc == 0;
    return rc;
}

#endif
