#include "core/input/likeness.h"

#include "core/base/file.h"
#include "core/input/layout.h"

static bool drop_suffix(struct str *name, const char *suffix)
{
    size_t len = strlen(suffix);
    bool has = name->len > len && !memcmp(name->at + name->len - len, suffix, len);

    name->len -= has ? len : 0;
    return has;
}

static bool drop_packing_suffix(struct str *name)
{
    static const char *const suffixes[] = {
        ".zstd", ".zst", ".lz4", ".lzf", ".snappy", ".gz",      ".xz",
        ".bz2",  ".zip", ".tar", ".tgz", ".7z",     ".compact", IN_PROGRESS_SUFFIX};

    for (size_t i = 0; i < ARRAY_LEN(suffixes); i++)
        if (drop_suffix(name, suffixes[i]))
            return true;
    return false;
}

static bool starts_as_spark_names(const char *name)
{
    static const char *const prefixes[] = {"app-",   "application_", "local-",
                                           "spark-", "eventlog",     "events_"};

    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
        if (text_starts_with(name, prefixes[i]))
            return strpbrk(name, "0123456789") != NULL;
    return false;
}

enum likeness likeness_of(const char *address)
{
    /* Databricks keeps these beside its logs, and they are often empty. */
    static const char *const driver_output[] = {"stdout", "stderr", NULL};
    const char *name = path_base_name(address);
    struct str stem = str_of(name);

    while (drop_packing_suffix(&stem))
        drop_suffix(&stem, ".json");
    /* Spark replaces the dots of an id when it names the log. */
    if (memchr(stem.at, '.', stem.len) || text_contains_any(name, driver_output))
        return NAMED_OTHERWISE;
    return starts_as_spark_names(name) ? NAMED_AS_SPARK_DOES : NAMED_WITHOUT_TYPE;
}
