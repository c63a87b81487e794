#include "core/facts/plan_words.h"

static const char *find(struct str text, const char *mark)
{
    return text.at ? memmem(text.at, text.len, mark, strlen(mark)) : NULL;
}

struct str words_after(struct str text, const char *mark)
{
    const char *at = find(text, mark);

    return at ? str_between(at + strlen(mark), text.at + text.len) : NOT_FOUND;
}

struct str words_until(struct str text, const char *mark)
{
    const char *at = find(text, mark);

    return at ? str_between(text.at, at) : text;
}

bool words_start_with(struct str text, const char *prefix)
{
    size_t len = strlen(prefix);

    return text.at && text.len >= len && memcmp(text.at, prefix, len) == 0;
}

bool words_end_with(struct str text, const char *suffix)
{
    size_t len = strlen(suffix);

    return text.at && text.len >= len && memcmp(text.at + text.len - len, suffix, len) == 0;
}

struct str words_unwrap(struct str text, const char *prefix, const char *suffix)
{
    if (words_start_with(text, prefix))
        text = str_between(text.at + strlen(prefix), text.at + text.len);
    if (words_end_with(text, suffix))
        text.len -= strlen(suffix);
    return text;
}

void words_add_without_ids(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        size_t end = i + 1;

        while (text.at[i] == '#' && end < text.len && text.at[end] >= '0' && text.at[end] <= '9')
            end++;
        if (end == i + 1)
            buf_add_char(out, text.at[i]);
        else
            i = end < text.len && text.at[end] == 'L' ? end : end - 1;
    }
}

struct str hive_format(struct str text)
{
    static const struct {
        const char *serde, *format;
    } formats[] = {
        {".LazySimpleSerDe", "HiveText"}, {".ParquetHiveSerDe", "HiveParquet"},
        {".AvroSerDe", "HiveAvro"},       {".OpenCSVSerde", "HiveCSV"},
        {".OrcSerde", "HiveORC"},
    };

    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        if (find(text, formats[i].serde))
            return str_of(formats[i].format);
    return NOT_FOUND;
}

bool uses_iceberg(const struct app *app)
{
    VEC_EACH (each, app->listed_properties.all)
        if (text_starts_with((*each)->name, "spark.sql.catalog.") &&
            text_starts_with((*each)->value, "org.apache.iceberg."))
            return true;
    return text_contains(properties_get(&app->listed_properties, "spark.sql.extensions"),
                         "IcebergSparkSessionExtensions");
}
