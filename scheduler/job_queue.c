#include "scheduler/job_queue.h"

#include "core/base/number.h"
#include "core/input/prefetch.h"

#define LANE_JOBS 16
#define LANE_BYTES (16 * MIB)

/* The jobs that are set aside for one worker, the next one first. */
struct lane {
    const struct pool_job *jobs[LANE_JOBS];
    size_t len;
};

struct job_queue job_queue_start(const struct pool_job *jobs, size_t njobs, size_t nlanes)
{
    return (struct job_queue){jobs, njobs, .nleft = njobs,
                              .lanes = xcalloc(nlanes, sizeof(struct lane)), .nlanes = nlanes};
}

/* A lane holds no more than its share of what is left, so that no worker idles at the end. */
static bool has_room(const struct job_queue *queue, const struct lane *lane, const struct log *log)
{
    int64_t bytes = log_size(log);

    for (size_t i = 0; i < lane->len; i++)
        bytes = checked_add(bytes, log_size(lane->jobs[i]->log));
    return lane->len < MIN(LANE_JOBS, queue->nleft / queue->nlanes) && bytes <= LANE_BYTES;
}

/* From the worker's own lane, else from the queue, else from the end of the longest lane. */
static const struct pool_job *take(struct job_queue *queue, struct lane *lane)
{
    if (lane->len) {
        const struct pool_job *first = lane->jobs[0];

        lane->len--;
        for (size_t i = 0; i < lane->len; i++)
            lane->jobs[i] = lane->jobs[i + 1];
        return first;
    }
    if (queue->next < queue->njobs)
        return &queue->jobs[queue->next++];
    for (size_t i = 0; i < queue->nlanes; i++) {
        if (queue->lanes[i].len > lane->len)
            lane = &queue->lanes[i];
    }
    return lane->jobs[--lane->len];
}

const struct pool_job *job_queue_take(struct job_queue *queue, size_t lane, struct buf *messages)
{
    struct lane *own = &queue->lanes[lane];
    const struct pool_job *job = take(queue, own);

    queue->nleft--;
    for (; queue->next < queue->njobs; queue->next++) {
        const struct pool_job *later = &queue->jobs[queue->next];

        if (!prefetch_suits(later->log) || !has_room(queue, own, later->log))
            break;
        own->jobs[own->len++] = later;
        wire_add_upcoming(messages, later->log);
    }
    return job;
}

void job_queue_release(struct job_queue *queue)
{
    free(queue->lanes);
}
