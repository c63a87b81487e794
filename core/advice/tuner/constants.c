#include "core/advice/tuner/constants.h"

#include "core/advice/tuner/yaml_fields.h"

enum kind { COUNT, SIZE, BULK, NUMBER, FRACTION, RESERVE, FLAG, TEXT };

/* What each kind of value is, and the range of the numeric ones. */
static const struct {
    const char *words;
    double min, max;
} kinds[] = {
    [COUNT] = {"a whole number from 1", 1, TUNER_MAX_COUNT},
    [SIZE] = {"a size such as 512m", 0, TUNER_MAX_SIZE_BYTES},
    [BULK] = {"a size of 1m or more", MIB, TUNER_MAX_SIZE_BYTES},
    [NUMBER] = {"a number above 0", 1e-6, 1e6},
    [FRACTION] = {"a number from 0 to 1", 0, 1},
    [RESERVE] = {"a number from 0 to 0.99, or -1", -1, 0.99},
    [FLAG] = {"true or false", 0, 0},
};

static const struct constant {
    size_t offset;
    enum kind kind;
    const char *name, *key, *built_in;
} table[] = {
#define X(member, ...) {offsetof(struct constants, member), __VA_ARGS__},
    TUNING_CONSTANTS(X)
#undef X
};

/* The plugins and rules of `pluginConfigs`. */
static const struct {
    const char *name;
    unsigned rules;
} switches[] = {
    {"deltaLakeOSSTuningPlugin", RULE_DELTA_WRITE},
    {"DeltaOSSWriteRule", RULE_DELTA_WRITE},
    {"emrTuningPlugin", RULE_DRIVER_HUGE_PAGES | RULE_EXECUTOR_HUGE_PAGES},
    {"EmrThpDriverRule", RULE_DRIVER_HUGE_PAGES},
    {"EmrThpExecutorRule", RULE_EXECUTOR_HUGE_PAGES},
};

static bool assign(struct constants *constants, const struct constant *constant, const char *text)
{
    void *member = (char *)constants + constant->offset;
    struct decimal decimal;
    double number;

    switch (constant->kind) {
    case TEXT:
        *(const char **)member = text;
        return true;
    case FLAG:
        return yaml_parse_flag(text, member);
    case COUNT:
        if (!str_to_int(str_of(text), member))
            return false;
        number = (double)*(int64_t *)member;
        break;
    case SIZE:
    case BULK:
        number = (double)(*(int64_t *)member = size_parse(text, 1));
        break;
    default:
        if (!decimal_parse(str_of(text), &decimal))
            return false;
        number = *(double *)member = decimal_to_double(decimal);
    }
    return number >= kinds[constant->kind].min && number <= kinds[constant->kind].max;
}

void constants_init(struct constants *constants)
{
    *constants = (struct constants){0};
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        assign(constants, &table[i], table[i].built_in);
}

static int override_value(struct constants *constants, struct yaml_file *file, const char *name,
                          const char *key, const struct yaml_item *value)
{
    if (!value || !*value->text)
        return 0;
    for (const struct constant *constant = table; constant < table + ARRAY_LEN(table); constant++) {
        if (!text_equal(constant->name, name) || !text_equal(constant->key, key))
            continue;
        if (assign(constants, constant, value->text))
            return 0;
        return yaml_error(file, value->line, "'%s' of %s takes %s, not '%.80s'", key, name,
                          kinds[constant->kind].words, value->text);
    }
    yaml_warn(file, value->line, "no rule uses the '%s' of %.80s, so it is ignored", key, name);
    return 0;
}

static int override_list(struct constants *constants, struct yaml_file *file,
                         const struct yaml_item *list)
{
    YAML_EACH(entry, list)
    {
        const struct yaml_item *name = NULL, *usual = NULL, *min = NULL, *max = NULL;
        const struct yaml_field fields[] = {
            {"name", .scalar = &name}, {"default", .scalar = &usual}, {"min", .scalar = &min},
            {"max", .scalar = &max},   {.key = "description"},        {.key = "usedBy"},
            {.key = "pluginRules"},
        };

        if (YAML_READ(file, entry->value, fields) < 0)
            return -1;
        if (!name || (!usual && !min && !max))
            return yaml_error(file, entry->line,
                              "an entry needs a name, and a default, min or max");
        if (override_value(constants, file, name->text, "default", usual) < 0 ||
            override_value(constants, file, name->text, "min", min) < 0 ||
            override_value(constants, file, name->text, "max", max) < 0)
            return -1;
    }
    return 0;
}

static int disable_rules(struct constants *constants, struct yaml_file *file,
                         const struct yaml_item *list)
{
    YAML_EACH(entry, list)
    {
        const struct yaml_item *name = NULL;
        bool enabled = true;
        unsigned rules = 0;
        const struct yaml_field fields[] = {
            {"name", .scalar = &name}, {"enabled", .flag = &enabled}, {.key = "description"},
            {.key = "className"},      {.key = "pluginName"},         {.key = "priority"},
        };

        if (YAML_READ(file, entry->value, fields) < 0)
            return -1;
        if (!name)
            return yaml_error(file, entry->line, "an entry needs a name");
        for (size_t i = 0; i < ARRAY_LEN(switches); i++)
            if (text_equal(switches[i].name, name->text))
                rules = switches[i].rules;
        if (!rules)
            yaml_warn(file, name->line, "there is no plugin or rule '%.80s'", name->text);
        if (!enabled)
            constants->disabled_rules |= rules;
    }
    return 0;
}

int constants_override(struct constants *constants, struct yaml_file *file)
{
    const struct yaml_item *general = NULL, *profiling = NULL, *optional = NULL;
    const struct yaml_item *plugins = NULL, *rules = NULL;
    const struct yaml_field sections[] = {
        {"default", .list = &general},
        {"profiling", .list = &profiling},
        {.key = "qualification"},
        {"pluginConfigs", .map = &optional},
    };
    const struct yaml_field optional_parts[] = {
        {"tuningPlugins", .list = &plugins},
        {"tuningRules", .list = &rules},
    };

    if (YAML_READ(file, file->root, sections) < 0 || override_list(constants, file, general) < 0 ||
        override_list(constants, file, profiling) < 0 ||
        YAML_READ(file, optional, optional_parts) < 0 ||
        disable_rules(constants, file, plugins) < 0)
        return -1;
    return disable_rules(constants, file, rules);
}
