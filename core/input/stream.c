#include "core/input/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "core/base/number.h"

#define READ_SIZE ((size_t)64 * 1024)

ssize_t stream_read(struct stream *stream, char *to, size_t room, struct err *err)
{
    ssize_t got = stream->ended ? 0 : stream->read(stream, to, room, err);

    stream->delivered += MAX(got, 0);
    stream->ended = got == 0;
    return got;
}

int stream_read_all(struct stream *stream, struct buf *out, int limit_mib, const char *limit_name,
                    struct err *err)
{
    ssize_t got;

    while ((got = stream_read(stream, buf_reserve(out, READ_SIZE), READ_SIZE, err)) > 0) {
        out->len += (size_t)got;
        if (stream->delivered > limit_mib * MIB)
            return err_set(err, "it is past the %s limit of %d MiB", limit_name, limit_mib);
    }
    return (int)got;
}

bool stream_was_cut(const struct stream *stream)
{
    while (stream && !stream->cut)
        stream = stream->below;
    return stream != NULL;
}

int64_t stream_consumed(const struct stream *stream)
{
    while (stream->below)
        stream = stream->below;
    return stream->delivered;
}

void stream_free(struct stream *stream)
{
    while (stream) {
        struct stream *below = stream->below;

        if (stream->release)
            stream->release(stream);
        free(stream);
        stream = below;
    }
}

struct memory_stream {
    struct stream stream;
    struct str bytes;
    size_t max_read;
};

static ssize_t read_memory(struct stream *stream, char *to, size_t room, struct err *err)
{
    struct memory_stream *memory = (struct memory_stream *)stream;
    size_t len = MIN(memory->bytes.len - (size_t)stream->delivered, MIN(room, memory->max_read));

    (void)err;
    if (len)
        memcpy(to, memory->bytes.at + stream->delivered, len);
    return (ssize_t)len;
}

struct stream *stream_of_memory(struct str bytes, size_t max_read)
{
    struct memory_stream *memory = xmalloc(sizeof *memory);

    *memory = (struct memory_stream){{.read = read_memory}, bytes, max_read};
    return &memory->stream;
}

struct file_stream {
    struct stream stream;
    int fd;
};

/* NFS says ESTALE of an open file that another machine has removed. */
static int file_failure(struct err *err)
{
    int cause = errno;

    err_describe(err, "%s", strerror(cause));
    err->system_error = cause == ESTALE ? ENOENT : cause;
    return -1;
}

static ssize_t read_file(struct stream *stream, char *to, size_t room, struct err *err)
{
    int fd = ((struct file_stream *)stream)->fd;
    ssize_t got;

    while ((got = read(fd, to, room)) < 0) {
        if (errno == EAGAIN) /* whoever shares standard input may have made it non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return file_failure(err);
    }
    return got;
}

static void close_file(struct stream *stream)
{
    close(((struct file_stream *)stream)->fd);
}

struct stream *stream_of_file(const char *path, int64_t offset, struct err *err)
{
    int fd = text_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

    if (fd < 0 || (offset && lseek(fd, offset, SEEK_SET) < 0)) {
        file_failure(err);
        if (fd >= 0)
            close(fd);
        return NULL;
    }

    struct file_stream *file = xmalloc(sizeof *file);

    *file = (struct file_stream){{.read = read_file, .release = close_file}, fd};
    return &file->stream;
}
