#include "scheduler/machine.h"

#include <stdio.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "tests/unit/unit.h"

#define GROUPS "/proc/self/cgroup"
#define TOP "/sys/fs/cgroup"

static const struct {
    const char *why;
    struct {
        const char *path, *text;
    } files[4];
    size_t cores; /* at most; 0 for all */
    int64_t memory_mib;
} machines[] = {
    {"no groups", {{0}}, 0, 0},
    {"version 2 without limits",
     {{GROUPS, "0::/a\n"}, {TOP "/a/cpu.max", "max 100000\n"}, {TOP "/a/memory.max", "max\n"}},
     0,
     0},
    {"half a core is one", {{GROUPS, "0::/\n"}, {TOP "/cpu.max", "50000 100000\n"}}, 1, 0},
    {"a little more than one is two", {{GROUPS, "0::/\n"}, {TOP "/cpu.max", "101 100\n"}}, 2, 0},
    {"the least on the way up",
     {{GROUPS, "0::/a/b\n"},
      {TOP "/a/b/memory.max", "3145728\n"},
      {TOP "/a/memory.max", "2097152\n"},
      {TOP "/memory.max", "4194304\n"}},
     0,
     2},
    {"version 1 in a container, which sees its group at the top",
     {{GROUPS, "5:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n"},
      {TOP "/memory/memory.limit_in_bytes", "1048576\n"},
      {TOP "/cpu,cpuacct/cpu.cfs_quota_us", "100000\n"},
      {TOP "/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}},
     1,
     1},
    {"version 1 without limits",
     {{GROUPS, "5:memory:/\n3:cpu:/\n"},
      {TOP "/memory/memory.limit_in_bytes", "9223372036854771712\n"},
      {TOP "/cpu/cpu.cfs_quota_us", "-1\n"},
      {TOP "/cpu/cpu.cfs_period_us", "100000\n"}},
     0,
     0},
};

static void put_file(const char *root, const char *name, const char *text)
{
    char *path = xasprintf("%s%s", root, name), *slash = strrchr(path, '/');
    struct err err;

    *slash = '\0';
    assert_ok(directory_make(path, &err));
    *slash = '/';

    FILE *file = fopen(path, "we");

    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    free(path);
}

TEST_ROWS(a_control_groups_limits_are_found, machines)
{
    const char *root = unit_scratch_directory();
    size_t all_cores = machine_probe(root).cores;

    for (size_t i = 0; i < ARRAY_LEN(machines[row].files) && machines[row].files[i].path; i++)
        put_file(root, machines[row].files[i].path, machines[row].files[i].text);

    struct machine machine = machine_probe(root);
    size_t cores = machines[row].cores ? MIN(machines[row].cores, all_cores) : all_cores;

    ck_assert_msg(machine.cores == cores && machine.memory_bytes == machines[row].memory_mib * MIB,
                  "%s", machines[row].why);
}

TEST(little_memory_means_few_workers)
{
    ck_assert_uint_eq(machine_workers(&(struct machine){64, 0}), 64);
    ck_assert_uint_eq(machine_workers(&(struct machine){4, 2048 * MIB}), 4);
    ck_assert_uint_eq(machine_workers(&(struct machine){64, 2048 * MIB}), 7);
    ck_assert_uint_eq(machine_workers(&(struct machine){64, 100 * MIB}), 1);
    ck_assert_int_eq(machine_memory_share(&(struct machine){4, 2048 * MIB}, 4), 448 * MIB);
    ck_assert_int_eq(machine_memory_share(&(struct machine){4, 0}, 4), 0);
}
