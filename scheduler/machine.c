#include "scheduler/machine.h"

#include <sched.h>

#include "core/base/file.h"
#include "core/base/number.h"

#define WORKER_MIN_BYTES (256 * MIB)
#define SCHEDULER_SHARE 8 /* an eighth */
/* Version 1 writes "no limit" as a number close to INT64_MAX. */
#define UNLIMITED_BYTES (INT64_MAX / 2)

/* The file's first or second number; 0 if there is none, as with "max" or -1. */
static int64_t read_number(const char *folder, const char *name, bool second)
{
    char *path = path_join(folder, name);
    struct buf text = {0};
    struct err missing;
    const char *at = file_read(path, &text, &missing) == 0 ? buf_text(&text) : "";
    int64_t number = strtoll(second ? strchrnul(at, ' ') : at, NULL, 10);

    buf_release(&text);
    free(path);
    return MAX(number, 0);
}

static void limit_cores(struct machine *machine, int64_t quota_us, int64_t period_us)
{
    if (quota_us && period_us)
        machine->cores = MIN(machine->cores, (size_t)((quota_us - 1) / period_us + 1));
}

static void limit_memory(struct machine *machine, int64_t bytes)
{
    if (bytes && bytes < (machine->memory_bytes ? machine->memory_bytes : UNLIMITED_BYTES))
        machine->memory_bytes = bytes;
}

static void obey_group(struct machine *machine, const char *folder)
{
    limit_cores(machine, read_number(folder, "cpu.max", false),
                read_number(folder, "cpu.max", true));
    limit_cores(machine, read_number(folder, "cpu.cfs_quota_us", false),
                read_number(folder, "cpu.cfs_period_us", false));
    limit_memory(machine, read_number(folder, "memory.max", false));
    limit_memory(machine, read_number(folder, "memory.limit_in_bytes", false));
}

/* `line` is "ID:CONTROLLERS:/GROUP", without controllers in version 2. A container may see its own
 * group as the top one, which the walk up reaches too. */
static void obey_hierarchy(struct machine *machine, const char *root, char *line)
{
    strsep(&line, ":");

    const char *controllers = strsep(&line, ":");

    if (!line || (*controllers && !strstr(controllers, "cpu") && !strstr(controllers, "memory")))
        return;
    for (char *end = line + strlen(line); end; end = strrchr(line, '/')) {
        *end = '\0';

        char *folder = xasprintf("%s/sys/fs/cgroup/%s%s", root, controllers, line);

        obey_group(machine, folder);
        free(folder);
    }
}

struct machine machine_probe(const char *root)
{
    struct machine machine = {.cores = 1};
    char *path = xasprintf("%s/proc/self/cgroup", root);
    struct buf groups = {0};
    struct err missing;
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        machine.cores = (size_t)CPU_COUNT(&cores);
    if (file_read(path, &groups, &missing) == 0) {
        buf_text(&groups);
        for (char *rest = groups.data; rest;)
            obey_hierarchy(&machine, root, strsep(&rest, "\n"));
    }
    buf_release(&groups);
    free(path);
    return machine;
}

size_t machine_workers(const struct machine *machine)
{
    size_t fitting = (size_t)(machine_memory_share(machine, 1) / WORKER_MIN_BYTES);

    return machine->memory_bytes ? MIN(machine->cores, MAX(fitting, 1)) : machine->cores;
}

int64_t machine_memory_share(const struct machine *machine, size_t workers)
{
    return (machine->memory_bytes - machine->memory_bytes / SCHEDULER_SHARE) / (int64_t)workers;
}
