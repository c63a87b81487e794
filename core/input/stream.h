/* Streams of bytes, which stack: a file, a zip entry in it, a codec in that. Errors give the cause
 * alone; whoever built the stack names the file. */
#ifndef CORE_INPUT_STREAM_H
#define CORE_INPUT_STREAM_H

#include <sys/types.h>

#include "core/base/buf.h"
#include "core/base/err.h"

struct feed;
struct stream;

/* Takes over `input`. */
typedef struct stream *decoder_maker(struct feed *input);

/* What a decoder offers if its input consists of frames that can be decompressed by themselves. */
struct frame_cutter {
    bool (*is_between_frames)(const struct stream *decoder);
    /* Buffers the next frame in the decoder's feed, and gives its length. 0 leaves it to be read in
     * the usual way: it is longer than `limit`, cut or odd, or there is none. Or -1. */
    ssize_t (*measure)(struct stream *decoder, size_t limit, struct err *err);
    decoder_maker *decoder;
};

/* The first member of each kind of stream, which is one heap object. */
struct stream {
    ssize_t (*read)(struct stream *stream, char *to, size_t room, struct err *err);
    void (*release)(struct stream *stream); /* of what it holds besides `below`; may be NULL */
    struct stream *below;                   /* owned; NULL at the bottom */
    const struct frame_cutter *cutter;      /* or NULL */
    int64_t delivered;
    bool ended;
    bool cut; /* its input stopped inside a block or frame */
};

/* At least one byte, or 0 at the end, or -1. `room` is not 0. */
ssize_t stream_read(struct stream *stream, char *to, size_t room, struct err *err);
/* Appends all that is left. Past `limit_mib` it fails, naming the limit as `limit_name`. */
int stream_read_all(struct stream *stream, struct buf *out, int limit_mib, const char *limit_name,
                    struct err *err);
/* Whether it or any stream below it was cut. */
bool stream_was_cut(const struct stream *stream);
/* How much the bottom stream has delivered. */
int64_t stream_consumed(const struct stream *stream);
/* Frees the whole stack. May be called with NULL. */
void stream_free(struct stream *stream);

/* `bytes` are borrowed. A read gives at most `max_read` of them. */
struct stream *stream_of_memory(struct str bytes, size_t max_read);
/* "-" is standard input. NULL on failure, and errno then tells why. */
struct stream *stream_of_file(const char *path, int64_t offset, struct err *err);

#endif
