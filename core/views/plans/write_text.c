#include "core/views/plans/write_text.h"

#define HADOOP_INSERT "InsertIntoHadoopFsRelationCommand"
#define HIVE_INSERT "InsertIntoHiveTable"
#define SAVE "SaveIntoDataSourceCommand"

/* A description, split at its outermost commas. The first part begins with the command. */
typedef VEC(struct str) argument_list;

/* Takes the next part off `rest`, which becomes NOT_FOUND with the last. */
static struct str take_part(struct str *rest)
{
    struct str text = *rest;
    size_t brackets = 0, parentheses = 0, len = 0;

    for (; len < text.len && (text.at[len] != ',' || brackets || parentheses); len++) {
        char byte = text.at[len];

        brackets += byte == '[';
        brackets -= byte == ']' && brackets;
        parentheses += byte == '(';
        parentheses -= byte == ')' && parentheses;
    }
    *rest = len < text.len ? str_between(text.at + len + 1, text.at + text.len) : NOT_FOUND;
    return str_trim((struct str){text.at, len});
}

/* NOT_FOUND beyond either end: an index below 0 has wrapped around. */
static struct str argument(const argument_list *arguments, size_t index)
{
    return index < arguments->len ? arguments->items[index] : NOT_FOUND;
}

static size_t find_first(const argument_list *arguments, bool (*matches)(struct str))
{
    size_t index = 0;

    while (index < arguments->len && !matches(arguments->items[index]))
        index++;
    return index;
}

static bool is_list(struct str text)
{
    return words_start_with(text, "[") && words_end_with(text, "]");
}

static struct str list_items(struct str text)
{
    return is_list(text) ? words_unwrap(text, "[", "]") : NOT_FOUND;
}

/* The output columns are the last list. */
static size_t find_columns(const argument_list *arguments)
{
    size_t index = arguments->len - 1;

    while (index < arguments->len && !is_list(arguments->items[index]))
        index--;
    return index;
}

static bool is_flag(struct str text)
{
    return str_is(text, "true") || str_is(text, "false");
}

static bool is_save_mode(struct str text)
{
    return str_is(text, "Append") || str_is(text, "Overwrite") || str_is(text, "ErrorIfExists") ||
           str_is(text, "Ignore");
}

static bool is_catalog_table(struct str text)
{
    return words_start_with(text, "CatalogTable(");
}

static bool is_quoted_table(struct str text)
{
    return words_after(text, "`.`").at;
}

/* The last two parts of a name like `catalog`.`db`.`table` or catalog.db.table. */
static void set_table(struct write_operation *write, struct str name, const char *separator)
{
    for (struct str rest; (rest = words_after(name, separator)).at; name = rest) {
        write->database = words_until(name, separator);
        write->table = rest;
    }
}

static void set_quoted_table(struct write_operation *write, const argument_list *arguments)
{
    struct str name = argument(arguments, find_first(arguments, is_quoted_table));

    write->database = write->table = STR(INAPPLICABLE_CELL);
    set_table(write, words_unwrap(words_after(name, "`"), "", "`"), "`.`");
}

/* The value on the line of a CatalogTable that starts with `label`. */
static struct str catalog_line(struct str catalog, const char *label)
{
    struct str value = words_until(words_after(catalog, label), "\n");

    return value.at ? str_trim(value) : NOT_FOUND;
}

/* Options read "[name=value, ...]", or before Spark 3.2 "Map(name -> value, ...)". */
static struct str find_codec(struct str options)
{
    bool old = words_start_with(options, "Map(");
    const char *sign = old ? " -> " : "=";

    for (struct str rest = old ? words_unwrap(options, "Map(", ")") : list_items(options);
         rest.at;) {
        struct str option = take_part(&rest), name = words_until(option, sign);

        if (str_is(name, "compression") || str_is(name, "orc.compress") ||
            str_is(name, "parquet.compress") || str_is(name, "parquet.compression"))
            return words_after(option, sign);
    }
    return NOT_FOUND;
}

/* The plugin prints a format as an object: "com.nvidia.spark.rapids.GpuOrcFileFormat@9f5022c". */
static struct str format_name(struct str format)
{
    return words_or(words_until(words_after(format, ".Gpu"), "FileFormat"), format);
}

/* COMMAND path, [static partitions], flag, [partitions], buckets, format, [options], mode, table,
 * index, [columns]. Spark leaves out the empty ones, so the flag and the mode are the landmarks. */
static void read_hadoop_insert(struct write_operation *write, const argument_list *arguments)
{
    size_t mode = find_first(arguments, is_save_mode);
    struct str catalog = argument(arguments, find_first(arguments, is_catalog_table));
    struct str path = argument(arguments, 0);

    for (struct str rest; (rest = words_after(path, HADOOP_INSERT " ")).at;)
        write->location = path = rest; /* Spark 2.3 names the command twice */
    write->mode = argument(arguments, mode);
    write->partitions = list_items(argument(arguments, find_first(arguments, is_flag) + 1));
    if (write->mode.at) {
        struct str options = argument(arguments, mode - 1);
        bool has_options = is_list(options) || words_start_with(options, "Map(");

        write->codec = find_codec(options);
        write->format = format_name(argument(arguments, mode - 1 - has_options));
    }
    if (!catalog.at) {
        set_quoted_table(write, arguments);
        return;
    }
    write->database = catalog_line(catalog, "\nDatabase:");
    write->table = catalog_line(catalog, "\nTable:");
    write->location = words_or(catalog_line(catalog, "\nLocation:"), write->location);
    write->format = words_or(hive_format(catalog_line(catalog, "\nSerde Library:")), write->format);
    write->partitions = list_items(catalog_line(catalog, "\nPartition Columns:"));
    write->catalog_partitions = true;
}

/* COMMAND `db`.`table`, SerDe, [partitions], overwrite, if not exists, [columns] */
static void read_hive_insert(struct write_operation *write, const argument_list *arguments)
{
    struct str overwrite = argument(arguments, find_first(arguments, is_flag));

    set_quoted_table(write, arguments);
    write->format = hive_format(argument(arguments, 1));
    write->location = STR(INAPPLICABLE_CELL);
    write->partitions = list_items(argument(arguments, 2));
    write->codec = STR(UNKNOWN_CELL); /* a property of the table, which the plan omits */
    if (overwrite.at)
        write->mode = str_is(overwrite, "true") ? STR("Overwrite") : STR("Append");
}

static void read_insert(struct write_operation *write, struct str description,
                        void (*read)(struct write_operation *, const argument_list *))
{
    argument_list arguments = {0};

    for (struct str rest = description; rest.at;)
        VEC_PUSH(arguments, take_part(&rest));
    write->command = words_until(words_unwrap(argument(&arguments, 0), "Execute ", ""), " ");
    write->columns = list_items(argument(&arguments, find_columns(&arguments)));
    read(write, &arguments);
    VEC_RELEASE(arguments);
}

/* The arguments in the node's section of a formatted plan: "(12) ReplaceData\n...\n\n". */
static struct str section_arguments(const char *plan_text, const char *name)
{
    const char *heading = text_equal(name, "WriteDelta") ? ") WriteDelta\n" : ") ReplaceData\n";

    return words_after(words_until(words_after(str_of(plan_text), heading), "\n\n"), "Arguments:");
}

/* The arguments hold "IcebergWrite(table=catalog.db.table, format=PARQUET)". */
static void read_iceberg_write(struct write_operation *write, const char *name,
                               struct str arguments)
{
    struct str fields = words_until(words_after(arguments, "IcebergWrite("), ")");

    write->command = str_of(name);
    if (text_equal(name, "WriteDelta")) {
        write->format = words_after(arguments, "SparkPositionDeltaWrite").at
                            ? STR("IcebergPositionDelete")
                            : STR("IcebergMergeOnRead");
        return;
    }
    write->format = words_until(words_after(fields, "format="), ",");
    write->iceberg_files = write->format.at;
    set_table(write, words_until(words_after(fields, "table="), ","), ".");
}

/* The arguments, which a node may leave to the plan's text, name the class of the source. */
static void read_save(struct write_operation *write, struct str arguments)
{
    write->command = STR(SAVE);
    if (words_after(arguments, "DeltaDataSource").at)
        write->format = STR("Delta");
    else if (words_after(arguments, "JdbcRelationProvider").at)
        write->format = STR("JDBC");
}

/* Commands of which only the name and the format can be told. */
static const struct {
    const char *name;
    const char *delta_mark; /* in the description of a Delta write; NULL if there is no other */
} plain_commands[] = {
    {"AppendDataExecV1", "DeltaTableV2"},
    {"OverwriteByExpressionExecV1", "DeltaTableV2"},
    {"AtomicCreateTableAsSelect", "delta"},
    {"AtomicReplaceTableAsSelect", "delta"},
    {"WriteIntoDeltaCommand", NULL},
    {"DeleteCommandEdge", NULL},
    {"DeleteCommand", NULL},
    {"UpdateCommandEdge", NULL},
    {"UpdateCommand", NULL},
    {"MergeIntoCommandEdge", NULL},
    {"MergeIntoCommand", NULL},
    {"OptimizeTableCommandEdge", NULL},
    {"OptimizeTableCommand", NULL},
};

static bool read_plain_command(struct write_operation *write, const char *name,
                               const char *description)
{
    for (size_t i = 0; i < ARRAY_LEN(plain_commands); i++) {
        const char *mark = plain_commands[i].delta_mark;

        if (!strstr(name, plain_commands[i].name))
            continue;
        write->command = str_of(plain_commands[i].name);
        if (!mark || strstr(description, mark))
            write->format = STR("Delta");
        return true;
    }
    return false;
}

static bool is_row_level_write(const char *name)
{
    return text_equal(name, "ReplaceData") || text_equal(name, "WriteDelta");
}

bool write_needs_plan_text(const char *name)
{
    return may_write(name) && (is_row_level_write(name) || strstr(name, SAVE));
}

bool may_write(const char *name)
{
    static const char *const starts[] = {"Execute ", "Insert",  "Append", "Overwrite",
                                         "Atomic",   "Replace", "Write"};

    if (text_starts_with(name, "Gpu"))
        name += strlen("Gpu");
    for (size_t i = 0; name && i < ARRAY_LEN(starts); i++)
        if (*name == *starts[i] && text_starts_with(name, starts[i]))
            return true;
    return false;
}

bool write_operation_of(const char *name, const char *description, const char *plan_text,
                        bool iceberg, struct write_operation *write)
{
    struct str text = str_of(description);

    *write = (struct write_operation){0};
    if (strstr(name, HADOOP_INSERT))
        read_insert(write, text, read_hadoop_insert);
    else if (strstr(name, HIVE_INSERT))
        read_insert(write, text, read_hive_insert);
    else if (strstr(name, SAVE))
        read_save(write, words_or(words_after(text, SAVE " "), str_of(plan_text)));
    else if (iceberg && text_equal(name, "AppendData"))
        read_iceberg_write(write, name, text);
    else if (iceberg && is_row_level_write(name))
        read_iceberg_write(write, name, words_or(section_arguments(plan_text, name), text));
    else
        return read_plain_command(write, name, description);
    return true;
}
