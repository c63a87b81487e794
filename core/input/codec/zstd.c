#include <stdatomic.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/number.h"
#include "core/base/threads.h"
#include "core/input/codec/codecs.h"
#include "core/input/limits.h"

#define SPARE_CONTEXT_MAX_BYTES (10 * MIB)
/* Spark's is 512 KiB. Every thread would hold one, so frames with a large one are read in turn. */
#define SHARED_WINDOW_MAX_LOG2 23

struct zstd_stream {
    struct stream stream;
    ZSTD_DCtx *context;
    bool inside_frame;
};

/* Used contexts: their windows are already paged in, which counts with small logs and pieces. */
static _Atomic(ZSTD_DCtx *) spare_contexts[THREAD_LIMIT];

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

static bool is_between_frames(const struct stream *stream)
{
    return !((const struct zstd_stream *)stream)->inside_frame;
}

/* The header is that of RFC 8878. A frame of a single segment is its own window. */
static bool has_large_window(const uint8_t *frame, size_t len)
{
    enum { DESCRIPTOR = 4, WINDOW = 5, SINGLE_SEGMENT = 0x20, MIN_WINDOW_LOG2 = 10 };

    if (frame[DESCRIPTOR] & SINGLE_SEGMENT)
        return ZSTD_getFrameContentSize(frame, len) > 1U << SHARED_WINDOW_MAX_LOG2;
    return MIN_WINDOW_LOG2 + (frame[WINDOW] >> 3) > SHARED_WINDOW_MAX_LOG2;
}

static ssize_t measure_frame(struct stream *stream, size_t limit, struct err *err)
{
    struct feed *input = feed_below(stream);

    for (int more = 1; more >= 0; more = feed_fill(input, 2 * feed_len(input) + 1, err)) {
        size_t len = ZSTD_findFrameCompressedSize(input->at, MIN(feed_len(input), limit));

        if (!ZSTD_isError(len))
            return has_large_window(input->at, len) ? 0 : (ssize_t)len;
        if (!more || feed_len(input) >= limit || ZSTD_getErrorCode(len) != ZSTD_error_srcSize_wrong)
            return 0;
    }
    return -1;
}

static void release_zstd(struct stream *stream)
{
    ZSTD_DCtx *context = ((struct zstd_stream *)stream)->context;

    if (ZSTD_sizeof_DCtx(context) <= SPARE_CONTEXT_MAX_BYTES)
        for (size_t i = 0; context && i < ARRAY_LEN(spare_contexts); i++)
            context = atomic_exchange(&spare_contexts[i], context);
    ZSTD_freeDCtx(context);
}

struct stream *zstd_decoder(struct feed *input)
{
    static const struct frame_cutter cutter = {is_between_frames, measure_frame, zstd_decoder};
    struct zstd_stream *zstd = xcalloc(1, sizeof *zstd);

    zstd->stream = (struct stream){
        .read = read_zstd, .release = release_zstd, .below = &input->stream, .cutter = &cutter};
    for (size_t i = 0; !zstd->context && i < ARRAY_LEN(spare_contexts); i++)
        zstd->context = atomic_exchange(&spare_contexts[i], NULL);
    if (!zstd->context)
        zstd->context = ZSTD_createDCtx();
    if (!zstd->context)
        alloc_fail();
    ZSTD_DCtx_reset(zstd->context, ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, ZSTD_WINDOW_LIMIT_LOG2);
    return &zstd->stream;
}
