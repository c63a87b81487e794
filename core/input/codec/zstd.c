#include <stdatomic.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/number.h"
#include "core/input/codec/codecs.h"
#include "core/input/limits.h"

#define SPARE_CONTEXT_MAX_BYTES (10 * MIB)

struct zstd_stream {
    struct stream stream;
    ZSTD_DCtx *context;
    bool inside_frame;
};

/* The last log's context: its window is already paged in, which counts among small logs. */
static _Atomic(ZSTD_DCtx *) spare_context;

static int describe_failure(size_t code, struct err *err)
{
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        alloc_fail();
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return err_set(err, "a zstd frame is past the decompression window limit of %d MiB",
                       1 << (ZSTD_WINDOW_LIMIT_LOG2 - 20));
    return err_set(err, "corrupt zstd data: %s", ZSTD_getErrorName(code));
}

static ssize_t read_zstd(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct zstd_stream *zstd = (struct zstd_stream *)stream;
    struct feed *input = feed_below(stream);
    ZSTD_outBuffer out = {.size = room};

    out.dst = to;
    while (!out.pos) {
        int more = feed_fill(input, 1, err);

        if (more < 0 || (!more && !zstd->inside_frame))
            return more;

        ZSTD_inBuffer in = {input->at, feed_len(input), 0};
        size_t hint = ZSTD_decompressStream(zstd->context, &out, &in);

        if (ZSTD_isError(hint))
            return describe_failure(hint, err);
        input->at += in.pos;
        zstd->inside_frame = hint != 0;
        if (!more && !out.pos && zstd->inside_frame)
            return decoder_stop(stream, 0);
    }
    return (ssize_t)out.pos;
}

static void release_zstd(struct stream *stream)
{
    ZSTD_DCtx *context = ((struct zstd_stream *)stream)->context;

    if (ZSTD_sizeof_DCtx(context) <= SPARE_CONTEXT_MAX_BYTES)
        context = atomic_exchange(&spare_context, context);
    ZSTD_freeDCtx(context);
}

struct stream *zstd_decoder(struct feed *input)
{
    struct zstd_stream *zstd = xcalloc(1, sizeof *zstd);

    zstd->stream =
        (struct stream){.read = read_zstd, .release = release_zstd, .below = &input->stream};
    zstd->context = atomic_exchange(&spare_context, NULL);
    if (!zstd->context)
        zstd->context = ZSTD_createDCtx();
    if (!zstd->context)
        alloc_fail();
    ZSTD_DCtx_reset(zstd->context, ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, ZSTD_WINDOW_LIMIT_LOG2);
    return &zstd->stream;
}
