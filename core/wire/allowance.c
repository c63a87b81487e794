#include "core/wire/allowance.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/base/threads.h"

static atomic_size_t *map_word(int fd, int protection)
{
    void *word = mmap(NULL, sizeof(atomic_size_t), protection, MAP_SHARED, fd, 0);

    return word == MAP_FAILED ? NULL : word;
}

int allowance_init(struct allowance *allowance, struct err *err)
{
    int fd = memfd_create("sparkprof-threads", MFD_CLOEXEC);

    *allowance = (struct allowance){.fd = fd};
    if (fd >= 0 && ftruncate(fd, sizeof *allowance->threads) == 0 &&
        (allowance->threads = map_word(fd, PROT_READ | PROT_WRITE)))
        return 0;
    err_describe_errno(err, "cannot share memory with the workers");
    if (fd >= 0)
        close(fd);
    return -1;
}

void allowance_release(struct allowance *allowance)
{
    munmap(allowance->threads, sizeof *allowance->threads);
    close(allowance->fd);
}

void allowance_follow(void)
{
    threads_follow(map_word(ALLOWANCE_FD, PROT_READ));
    close(ALLOWANCE_FD);
}
