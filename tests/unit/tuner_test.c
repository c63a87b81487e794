#include <stdio.h>

#include "core/advice/tuner/sheet.h"
#include "core/advice/tuner/tuner.h"
#include "core/base/file.h"
#include "core/model/settings.h"
#include "tests/unit/unit.h"

static const struct {
    const char *name, *key, *built_in;
} constants[] = {
#define X(member, kind, ...) {__VA_ARGS__},
    TUNING_CONSTANTS(X)
#undef X
};

/* The caller frees the path. */
static char *save_yaml(struct str text)
{
    char *path = path_join(unit_scratch_directory(), "in.yaml");
    FILE *file = fopen(path, "wb");

    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(text.at, 1, text.len, file), text.len);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

TEST(every_built_in_constant_is_valid_as_an_override)
{
    struct buf text = {0}, warnings = {0};
    struct err err;

    buf_add_text(&text, "default:\n");
    for (size_t i = 0; i < ARRAY_LEN(constants); i++)
        buf_printf(&text, "- {name: %s, %s: '%s'}\n", constants[i].name, constants[i].key,
                   constants[i].built_in);

    char *path = save_yaml(buf_str(&text));
    struct profile_options options = {.tuning_configs = path};

    assert_ok(tuner_check_options(&options, &err));
    tuner_option_warnings(&options, &warnings);
    ck_assert_str_eq(buf_text(&warnings), "");
    free(path);
    buf_release(&text);
    buf_release(&warnings);
}

TEST(the_manual_has_every_constant_with_its_value)
{
    struct buf manual = {0};
    struct err err;

    assert_ok(file_read("cmd/manual/tuner.md", &manual, &err));
    for (size_t i = 0; i < ARRAY_LEN(constants); i++) {
        char *cell = xasprintf("| `%s` |", constants[i].name);
        char *value = xasprintf("%s `%s`", constants[i].key, constants[i].built_in);
        const char *line = strstr(buf_text(&manual), cell);

        ck_assert_msg(line && memmem(line, strcspn(line, "\n"), value, strlen(value)), "%s %s",
                      cell, value);
        free(cell);
        free(value);
    }
    buf_release(&manual);
}

TEST(sizes_read_back_exactly)
{
    uint64_t seed = 1;

    ck_assert_str_eq(size_text(0).text, "0b");
    ck_assert_str_eq(size_text(1536 * MIB).text, "1536m");
    for (int round = 0; round < 1000; round++) {
        int64_t bytes = (int64_t)(unit_random(&seed) % 5000) << unit_random(&seed) % 50;

        ck_assert_int_eq(size_parse(size_text(bytes).text, MIB), bytes);
    }
}

static const char *const samples[] = {
    "workerInfo: &w\n  cpuCores: 8\n  memoryGB: 40\n  gpu: {count: 1, name: l4}\n"
    "sparkProperties:\n  enforced: {<<: {a: 1}, spark.executor.memory: 4g}\n  exclude:\n  - b\n"
    "  tuningDefinitions: [{label: c, comments: *w}]\n",
    "system: {numCores: 32, memory: 64g, numWorkers: 5}\ngpu:\n  name: T4\n  count: 4\n"
    "softwareProperties:\n  a: '8'\n",
    "default:\n- name: HEAP_PER_CORE\n  default: 0.8g\npluginConfigs:\n  tuningRules:\n"
    "  - {name: DeltaOSSWriteRule, enabled: false}\n",
};

TEST_ROWS(damaged_yaml_loads_or_names_a_line, samples)
{
    static const char bytes[] = "[]{}:,-&*!|>'\"#~ \t\n\r09\xff";
    uint64_t seed = (uint64_t)row;
    struct err err;

    for (int round = 0; round < 300; round++) {
        struct buf text = {0};

        buf_add_text(&text, samples[row]);
        for (int edit = 0; edit < MIN(round, 1 + round % 3); edit++)
            text.data[unit_random(&seed) % text.len] = bytes[unit_random(&seed) % sizeof bytes];

        char *path = save_yaml(buf_str(&text));
        struct profile_options options = {
            .target_cluster_info = row == 0 ? path : NULL,
            .worker_info = row == 1 ? path : NULL,
            .tuning_configs = row == 2 ? path : NULL,
        };

        if (tuner_check_options(&options, &err) < 0) {
            ck_assert_msg(round > 0 && text_starts_with(err.message, path), "%s", err.message);
            ck_assert_msg(strspn(err.message + strlen(path), ":0123456789") > 2, "%s", err.message);
        }
        free(path);
        buf_release(&text);
    }
}
