#include "core/input/read_ahead.h"

#include <pthread.h>
#include <signal.h>

#define RING_LEN 8
#define BLOCK_SIZE ((size_t)256 * 1024)
#define STACK_SIZE ((size_t)1024 * 1024)

/* Blocks are counted from the start, and block N is ring[N % RING_LEN]. The parser has those from
 * `returned` up to `filled`, and the thread the others. */
struct read_ahead {
    struct block_source *source;
    struct block ring[RING_LEN];
    pthread_t thread;
    size_t taken; /* the parser's alone */

    pthread_mutex_t lock; /* of what follows */
    pthread_cond_t changed;
    size_t filled, returned;
    size_t resume_at; /* the value of `returned` that the thread waits for */
    bool stopping;
    int status; /* block_fill's last */
    struct err err;
};

/* A full ring must half empty first, so that one wake-up is good for several blocks. An oversized
 * block must be returned first, so that memory holds only one. */
static void wait_for_room(struct read_ahead *ahead, struct block *newest)
{
    bool oversized = block_is_oversized(newest);

    if (oversized)
        ahead->resume_at = ahead->filled;
    else if (ahead->filled - ahead->returned == RING_LEN)
        ahead->resume_at = ahead->filled - RING_LEN / 2;
    while (ahead->returned < ahead->resume_at && !ahead->stopping)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    if (oversized && !ahead->stopping)
        block_release(newest);
}

static void *fill_ring(void *argument)
{
    struct read_ahead *ahead = argument;

    for (bool going = true; going;) {
        struct block *block = &ahead->ring[ahead->filled % RING_LEN];
        int status = block_fill(block, BLOCK_SIZE, ahead->source, &ahead->err);

        pthread_mutex_lock(&ahead->lock);
        ahead->status = status;
        ahead->filled += status > 0;
        pthread_cond_signal(&ahead->changed);
        if (status > 0)
            wait_for_room(ahead, block);
        going = status > 0 && !ahead->stopping;
        pthread_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

static void free_ring(struct read_ahead *ahead)
{
    for (size_t i = 0; i < RING_LEN; i++)
        block_release(&ahead->ring[i]);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}

struct read_ahead *read_ahead_start(struct block_source *source)
{
    struct read_ahead *ahead = xcalloc(1, sizeof *ahead);
    pthread_attr_t attributes;
    sigset_t signals;

    ahead->source = source;
    ahead->status = 1;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    sigfillset(&signals); /* they stay the main thread's business */
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setsigmask_np(&attributes, &signals);
    if (pthread_create(&ahead->thread, &attributes, fill_ring, ahead) != 0) {
        free_ring(ahead);
        ahead = NULL;
    }
    pthread_attr_destroy(&attributes);
    return ahead;
}

int read_ahead_next(struct read_ahead *ahead, const struct block **block, struct err *err)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->returned = ahead->taken;
    if (ahead->returned == ahead->resume_at)
        pthread_cond_signal(&ahead->changed);
    while (ahead->taken == ahead->filled && ahead->status > 0)
        pthread_cond_wait(&ahead->changed, &ahead->lock);

    int status = ahead->taken < ahead->filled ? 1 : ahead->status;

    pthread_mutex_unlock(&ahead->lock);
    if (status > 0)
        *block = &ahead->ring[ahead->taken++ % RING_LEN];
    else if (status < 0)
        *err = ahead->err;
    return status;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    free_ring(ahead);
}
