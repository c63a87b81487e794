#include "core/input/download.h"

#include "core/base/number.h"
#include "core/input/source.h"
#include "core/input/zip.h"

#define KEPT_BYTES ((size_t)DOWNLOAD_KEPT_MIB * MIB)
#define READ_SIZE ((size_t)256 * 1024)
/* More than a reader of one entry takes of the next, which can then follow without a new fetch. */
#define REWIND_BYTES (2 * READ_SIZE)

/* The last bytes that a stream gave, in a ring. */
struct window {
    char *bytes;
    size_t cap;
    int64_t start, end; /* the offsets of the first byte it was given, and after the newest */
};

struct download {
    const char *address;
    log_list logs;
    struct window tail;
    struct stream *again; /* a later fetch, or NULL */
    struct window recent; /* of `again` */
};

struct download_view {
    struct stream stream;
    struct download *download;
    int64_t start;
};

static struct window window_new(size_t cap)
{
    return (struct window){.bytes = xmalloc(cap), .cap = cap};
}

static ssize_t window_fill(struct window *window, struct stream *from, struct err *err)
{
    size_t at = (size_t)window->end % window->cap;
    ssize_t got = stream_read(from, window->bytes + at, MIN(window->cap - at, READ_SIZE), err);

    window->end += MAX(got, 0);
    return got;
}

static bool window_has_lost(const struct window *window, int64_t offset)
{
    return offset < window->start || window->end - offset > (int64_t)window->cap;
}

static ssize_t window_copy(const struct window *window, int64_t offset, char *to, size_t room)
{
    size_t at = (size_t)offset % window->cap;
    size_t len = MIN(MIN(room, window->cap - at), (size_t)MAX(window->end - offset, 0));

    memcpy(to, window->bytes + at, len);
    return (ssize_t)len;
}

static ssize_t read_view(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct download_view *view = (struct download_view *)stream;
    struct download *download = view->download;
    int64_t offset = view->start + stream->delivered;

    if (!window_has_lost(&download->tail, offset))
        return window_copy(&download->tail, offset, to, room);
    if (!download->again || window_has_lost(&download->recent, offset)) {
        stream_free(download->again);
        download->again = source_open(download->address, offset, err);
        download->recent.start = download->recent.end = offset;
        if (!download->again)
            return -1;
    }
    while (download->recent.end <= offset) {
        ssize_t got = window_fill(&download->recent, download->again, err);

        if (got <= 0)
            return got;
    }
    return window_copy(&download->recent, offset, to, room);
}

struct stream *download_at(void *download, int64_t offset, struct err *err)
{
    struct download_view *view = xmalloc(sizeof *view);

    (void)err;
    *view = (struct download_view){{.read = read_view}, download, offset};
    return &view->stream;
}

static int find_log(struct download *download, struct stream *zip, struct err *err)
{
    ssize_t got;

    do
        got = window_fill(&download->tail, zip, err);
    while (got > 0);

    char *address = xstrdup(download->address);
    struct listed_file file = {address, {.address = address, .size = download->tail.end}};
    file_list entries = {0};
    int rc =
        got < 0 ? -1 : zip_list(&(struct zip_archive){&file, download_at, download}, &entries, err);

    layout_group(&entries, &download->logs);
    free(address);
    if (rc == 0 && download->logs.len != 1)
        return err_set(err, "the download holds %zu logs instead of one", download->logs.len);
    return rc;
}

int download_open(const char *address, struct stream **whole, struct download **download,
                  struct err *err)
{
    struct stream *stored = source_open(address, 0, err);

    *whole = NULL;
    *download = NULL;
    if (!stored)
        return -1;

    struct feed *zip = feed_new(stored);
    int rc = zip_starts_with_directory(zip, err);

    if (rc == 0) {
        *whole = &zip->stream;
        return 0;
    }
    if (rc > 0) {
        *download = xcalloc(1, sizeof **download);
        (*download)->address = address;
        (*download)->tail = window_new(KEPT_BYTES);
        (*download)->recent = window_new(REWIND_BYTES);
        rc = find_log(*download, &zip->stream, err);
    }
    stream_free(&zip->stream);
    if (rc < 0) {
        download_free(*download);
        *download = NULL;
    }
    return rc;
}

const struct log *download_log(const struct download *download)
{
    return &download->logs.items[0];
}

void download_free(struct download *download)
{
    if (!download)
        return;
    log_list_release(&download->logs);
    stream_free(download->again);
    free(download->tail.bytes);
    free(download->recent.bytes);
    free(download);
}
