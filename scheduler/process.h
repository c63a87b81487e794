/* One worker process and the channel to it. */
#ifndef SCHEDULER_PROCESS_H
#define SCHEDULER_PROCESS_H

#include "core/wire/wire.h"

/* After ours: its <sys/param.h> may define MIN and MAX again, but we may not. */
#include <uv.h>

/* It must not move, and may be started again from `on_gone` on. */
struct process {
    void (*on_message)(struct process *process, const struct message *message);
    /* After both its exit and the end of its messages; also after a start that failed. */
    void (*on_gone)(struct process *process);
    void *owner;

    uv_process_t handle;
    uv_pipe_t channel;
    struct inbox inbox;
    int open_handles;
    bool is_alive;
    int64_t exit_status;
    int exit_signal;
};

/* Set the first three fields. It runs the program that this process runs. */
int process_start(struct process *process, uv_loop_t *loop, char **argv, int allowance_fd,
                  struct err *err);
/* Takes over `bytes`. If they cannot be sent, the process is about to be gone. */
void process_send(struct process *process, struct buf *bytes);
/* Closes the channel, which is how a worker is told to leave. */
void process_dismiss(struct process *process);
void process_kill(struct process *process);
/* The most resident memory that it has had; 0 if that cannot be known. */
int64_t process_peak_bytes(const struct process *process);
void process_describe_end(const struct process *process, struct err *err);

#endif
