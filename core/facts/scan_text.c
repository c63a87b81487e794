#include "core/facts/scan_text.h"

#include <strings.h>

static struct str bare_schema(struct str schema)
{
    return words_unwrap(schema, "struct<", ">");
}

static struct str metadata(const struct plan_scan *scan, const char *name)
{
    for (uint32_t i = 0; i < scan->nmetadata; i++)
        if (text_equal(scan->metadata[i].name, name))
            return str_of(scan->metadata[i].value);
    return NOT_FOUND;
}

/* A V1 file scan. Its metadata, unlike its description, is not cut to 100 characters. */
static struct data_source from_metadata(const struct plan_scan *scan)
{
    return (struct data_source){
        .format = metadata(scan, "Format"),
        .location = metadata(scan, "Location"),
        .schema = bare_schema(metadata(scan, "ReadSchema")),
        .pushed_filters = words_unwrap(metadata(scan, "PushedFilters"), "[", "]"),
        .data_filters = words_unwrap(metadata(scan, "DataFilters"), "[", "]"),
        .partition_filters = words_unwrap(metadata(scan, "PartitionFilters"), "[", "]"),
    };
}

/* The value in "Label: value, Next: ...". */
static struct str field(struct str description, const char *label)
{
    return words_until(words_until(words_after(description, label), ", "), " RuntimeFilters: [");
}

/* The items in "Label: [items]". A list that Spark cut short keeps its "...". */
static struct str list_field(struct str description, const char *label_and_bracket)
{
    struct str rest = words_after(description, label_and_bracket);
    size_t depth = 0;

    for (size_t i = 0; i < rest.len; i++) {
        if (rest.at[i] == '[')
            depth++;
        else if (rest.at[i] == ']' && depth-- == 0)
            return (struct str){rest.at, i};
        else if (rest.at[i] == '.' && i >= 2 && memcmp(rest.at + i - 2, "..", 2) == 0)
            return (struct str){rest.at, i + 1};
    }
    return NOT_FOUND;
}

/* The table or query in "Scan JDBCRelation(table) [numPartitions=1]". */
static struct str jdbc_table(struct str name)
{
    struct str rest = words_after(name, "JDBCRelation(");
    const char *end = rest.at ? memrchr(rest.at, ')', rest.len) : NULL;

    return end ? str_between(rest.at, end) : NOT_FOUND;
}

static struct str first_path(struct str description, struct str name)
{
    struct str index = field(description, "Location: ");
    struct str path = words_unwrap(words_or(words_after(index, "["), index), "", "]");

    /* Since Spark 3.4 the name has the whole of it: "BatchScan csv file:/path". */
    if (words_end_with(path, "..."))
        return words_or(words_after(words_after(name, "BatchScan "), " "), path);
    return path;
}

/* A V2 file scan, a GPU scan or a JDBC scan. */
static struct data_source from_description(struct str description, struct str name)
{
    bool jdbc = words_after(name, "JDBCRelation").at;

    return (struct data_source){
        .format = words_or(field(description, "Format: "), jdbc ? STR("JDBC") : NOT_FOUND),
        .location = words_or(first_path(description, name), jdbc_table(name)),
        .schema = bare_schema(field(description, "ReadSchema: ")),
        .pushed_filters = list_field(description, "PushedFilters: ["),
        .runtime_filters = list_field(description, "RuntimeFilters: ["),
        .data_filters = list_field(description, "DataFilters: ["),
        .partition_filters = list_field(description, "PartitionFilters: ["),
    };
}

/* "BatchScan db.table[columns] db.table [filters=..., groupedBy=] RuntimeFilters: [...]" */
static struct data_source from_catalog_table(struct str description, bool iceberg)
{
    struct data_source source = {0};
    struct str table = words_until(words_after(description, "BatchScan "), "[");
    struct str filters = words_after(description, "[filters=");

    if (table.len) {
        source.location = str_trim(table);
        source.format = iceberg ? STR("Iceberg") : NOT_FOUND;
    }
    if (words_after(filters, ", groupedBy=").at) {
        source.pushed_filters = str_trim(words_until(filters, ", groupedBy="));
        source.runtime_filters = list_field(filters, "RuntimeFilters: [");
        source.data_filters = source.partition_filters = STR(INAPPLICABLE_CELL);
    }
    return source;
}

static bool describes_files(const char *description)
{
    return text_contains(description, "Location: ") || text_contains(description, "Format: ") ||
           text_contains(description, "ReadSchema: ");
}

bool data_source_of(const struct plan_scan *scan, bool iceberg, struct data_source *source)
{
    const char *name = scan->name;
    struct str description = str_of(scan->description);

    if (scan->node_id == NO_NODE)
        return false;

    bool batch = text_contains(name, "BatchScan");

    if (batch && !describes_files(scan->description))
        *source = from_catalog_table(description, iceberg);
    else if (batch || text_contains(name, "GpuScan") || text_contains(name, "JDBCRelation"))
        *source = from_description(description, str_of(name));
    else if (metadata(scan, "ReadSchema").at)
        *source = from_metadata(scan);
    else if (name && strncasecmp(name, "Scan hive", strlen("Scan hive")) == 0)
        *source =
            (struct data_source){hive_format(description), .location = STR("HiveTableRelation")};
    else
        return false;
    source->on_gpu = text_starts_with(name, "Gpu");
    return true;
}

bool any_source_of(const struct plan_scan *scan, bool iceberg, struct data_source *source)
{
    /* As in "Scan parquet db.table"; the scans of RDDs and rows have a capital there. */
    struct str format = words_until(words_after(str_of(scan->name), "Scan "), " ");
    bool names_format = format.len && format.at[0] >= 'a' && format.at[0] <= 'z';

    if (data_source_of(scan, iceberg, source))
        return !text_contains(scan->name, "MicroBatchScan") || describes_files(scan->description);
    if (scan->node_id == NO_NODE ||
        !(names_format || text_contains(scan->description, "Location: ")))
        return false;
    *source = from_description(str_of(scan->description), str_of(scan->name));
    source->format = words_or(source->format, format);
    return true;
}

bool schema_is_nested(struct str schema)
{
    size_t depth = 0;

    for (size_t i = 0; i < schema.len; i++) {
        struct str before = {schema.at, i};

        if (schema.at[i] == '>' && depth)
            depth--;
        else if (schema.at[i] == '<' &&
                 (words_end_with(before, "array") || words_end_with(before, "map") ||
                  words_end_with(before, "struct")) &&
                 ++depth > 1)
            return true;
    }
    return false;
}
