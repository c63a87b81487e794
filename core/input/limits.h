/* The limits on input. cmd/manual/limits.md states them to users. */
#ifndef CORE_INPUT_LIMITS_H
#define CORE_INPUT_LIMITS_H

#define LINE_LIMIT_MIB 512
#define ZSTD_WINDOW_LIMIT_LOG2 30
#define CODEC_BLOCK_LIMIT_MIB 64 /* lz4 and snappy */
#define CODEC_LAYER_LIMIT 4      /* compression within compression */
#define ZIP_ENTRY_LIMIT 1000000
#define DIRECTORY_DEPTH_LIMIT 200
#define LIST_LIMIT_MIB 256
#define LIST_DEPTH_LIMIT 16
#define LISTING_PAGE_LIMIT_MIB 256 /* one answer of a server */

#endif
