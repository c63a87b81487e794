#include "core/base/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/number.h"

#define MAPPING_BYTES ((size_t)256 * 1024 * MIB)
#define FILE_STEP ((size_t)16 * MIB)
/* Blocks are whole units. Smaller ones stay on the heap, and the smallest here are used again. */
#define UNIT ((size_t)4096)
#define MIN_UNITS 16
#define REUSED_UNITS 32
/* What may be resident: a floor, and a share of the file, since scattered reads need more. */
#define RESIDENT_FLOOR ((size_t)16 * MIB)
#define RESIDENT_SHARE 256
#define TRIM_INTERVAL_US 250

struct header {
    size_t units;
    struct header *next_free;
};

static struct {
    _Atomic(char *) base; /* NULL without a file */
    atomic_bool is_on;
    atomic_size_t used_bytes;
    int statm_fd;

    pthread_mutex_t lock; /* of what follows */
    int fd;
    size_t file_bytes, nblocks;
    struct header *free_blocks[REUSED_UNITS + 1];
} spill = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Of all mapped files. The libraries' few megabytes do not matter. */
static size_t resident_file_bytes(void)
{
    char statm[128] = "";
    size_t pages = 0;

    if (pread(spill.statm_fd, statm, sizeof statm - 1, 0) <= 0)
        return SIZE_MAX;

    char *at = statm;

    for (int field = 0; field < 3; field++)
        pages = strtoul(at, &at, 10);
    return pages * (size_t)getpagesize();
}

/* It fires once, so that the work goes on however long a trim takes. 0 stops it. */
static void set_timer(int signal_number, suseconds_t microseconds)
{
    setitimer(signal_number == SIGPROF ? ITIMER_PROF : ITIMER_REAL,
              &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static void trim(int signal_number)
{
    size_t used = spill.used_bytes;
    int interrupted_errno = errno;

    if (!spill.is_on)
        return;
    if (resident_file_bytes() > RESIDENT_FLOOR + used / RESIDENT_SHARE)
        madvise(spill.base, used, MADV_DONTNEED); /* of a shared mapping, this loses nothing */
    set_timer(signal_number, TRIM_INTERVAL_US);
    errno = interrupted_errno;
}

/* By a signal, since on a busy machine a watching thread falls behind those that touch pages. */
static void start_trimming(int signal_number)
{
    sigaction(signal_number, &(struct sigaction){.sa_handler = trim, .sa_flags = SA_RESTART}, NULL);
    set_timer(signal_number, TRIM_INTERVAL_US);
}

static void open_file(void)
{
    spill.fd = open(path_for_temporaries("/var/tmp"), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (spill.fd < 0)
        return;

    char *base = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, spill.fd, 0);

    if (base == MAP_FAILED) {
        close(spill.fd);
        return;
    }
    madvise(base, MAPPING_BYTES, MADV_RANDOM); /* or one touch could bring back megabytes */
    spill.base = base;
}

static void close_file_if_unused(void)
{
    if (!spill.base || spill.is_on || spill.nblocks)
        return;
    munmap(atomic_exchange(&spill.base, NULL), MAPPING_BYTES);
    close(spill.fd);
    spill.used_bytes = spill.file_bytes = 0;
    memset((void *)spill.free_blocks, 0, sizeof spill.free_blocks);
}

void spill_start(void)
{
    if (spill.is_on)
        return;
    pthread_mutex_lock(&spill.lock);
    if (!spill.base)
        open_file();
    if (spill.base) {
        spill.statm_fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
        spill.is_on = true;
        start_trimming(SIGPROF); /* its timer rests while the log is waited for */
    }
    pthread_mutex_unlock(&spill.lock);
}

/* What is read ahead is mapped in large pieces, too fast for a timer of CPU time, which fires only
 * at the kernel's ticks. */
void spill_read_ahead(void)
{
    if (!spill.is_on)
        return;
    start_trimming(SIGALRM);
    madvise(spill.base, MAPPING_BYTES, MADV_NORMAL);
}

void spill_stop(void)
{
    if (atomic_exchange(&spill.is_on, false)) {
        set_timer(SIGPROF, 0);
        set_timer(SIGALRM, 0);
        close(spill.statm_fd);
    }
    pthread_mutex_lock(&spill.lock);
    close_file_if_unused();
    pthread_mutex_unlock(&spill.lock);
}

/* The disk's room is claimed first, since a full disk would otherwise show as SIGBUS. */
static struct header *extend(size_t units)
{
    size_t start = spill.used_bytes, end = start + units * UNIT;

    if (end > MAPPING_BYTES - FILE_STEP)
        return NULL;
    if (end > spill.file_bytes) {
        size_t more = MAX(end - spill.file_bytes, FILE_STEP);

        if (fallocate(spill.fd, 0, (off_t)spill.file_bytes, (off_t)more) < 0)
            return NULL;
        spill.file_bytes += more;
    }
    spill.used_bytes = end;
    return (struct header *)(spill.base + start);
}

void *spill_alloc(size_t size)
{
    if (size < MIN_UNITS * UNIT || size > MAPPING_BYTES || !spill.is_on)
        return NULL;

    size_t units = (sizeof(struct header) + size + UNIT - 1) / UNIT;

    pthread_mutex_lock(&spill.lock);

    struct header *header = units <= REUSED_UNITS ? spill.free_blocks[units] : NULL;

    if (header)
        spill.free_blocks[units] = header->next_free;
    else
        header = extend(units);
    spill.nblocks += header != NULL;
    pthread_mutex_unlock(&spill.lock);
    if (!header)
        return NULL;
    header->units = units;
    return header + 1;
}

bool spill_holds(const void *block)
{
    const char *base = spill.base;

    return base && (uintptr_t)block - (uintptr_t)base < MAPPING_BYTES;
}

void spill_free(void *block)
{
    if (!spill_holds(block)) {
        free(block);
        return;
    }

    struct header *header = (struct header *)block - 1;

    pthread_mutex_lock(&spill.lock);
    if (header->units <= REUSED_UNITS) {
        header->next_free = spill.free_blocks[header->units];
        spill.free_blocks[header->units] = header;
    } else {
        fallocate(spill.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (char *)header - spill.base,
                  (off_t)(header->units * UNIT));
    }
    spill.nblocks--;
    close_file_if_unused();
    pthread_mutex_unlock(&spill.lock);
}
