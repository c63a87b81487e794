#include "core/facts/scan_text.h"
#include "core/views/plans/write_text.h"
#include "core/views/platform.h"
#include "tests/unit/unit.h"

/* Compares slices, joined by "|", with "?" for one that was not found. */
static void assert_fields(const struct str *fields, size_t count, const char *want)
{
    struct buf got = {0};

    for (size_t i = 0; i < count; i++) {
        buf_add_text(&got, i ? "|" : "");
        buf_add_str(&got, words_or(fields[i], STR("?")));
    }
    ck_assert_str_eq(buf_text(&got), want);
    buf_release(&got);
}

static const struct {
    const char *name, *description;
    const char *want; /* format, location, schema, and pushed, runtime, data, partition filters */
} scans[] = {
    {"BatchScan",
     "BatchScan[a#1] OrcScan DataFilters: [a#1 IN (1,2)], Format: orc, Location: "
     "InMemoryFileIndex[file:/t], PartitionFilters: [], PushedFilters: [In(a, [1,2]), "
     "IsNotNull(a)], ReadSchema: struct<a:int>",
     "orc|file:/t|a:int|In(a, [1,2]), IsNotNull(a)|?|a#1 IN (1,2)|"},
    {"BatchScan csv file:/long/path",
     "BatchScan csv file:/long/path[a#1] CSVScan DataFilters: [isnotnull(a..., Format: csv, "
     "Location: InMemoryFileIndex(1 paths)[file:/lo..., ReadSchema: struct<a:i... "
     "RuntimeFilters: []",
     "csv|file:/long/path|a:i...|?||isnotnull(a...|?"},
    {"GpuScan parquet db.t",
     "GpuFileGpuScan parquet db.t[a#1] Format: Parquet, Location: CatalogFileIndex[s3://a, "
     "s3://b], ReadSchema: struct<>",
     "Parquet|s3://a||?|?|?|?"},
    {"BatchScan ice.db.t",
     "BatchScan ice.db.t[a#1] ice.db.t (branch=null) [filters=a IS NOT NULL, a > 1, groupedBy=] "
     "RuntimeFilters: [true]",
     "Iceberg|ice.db.t|?|a IS NOT NULL, a > 1|true|inapplicable|inapplicable"},
    {"Scan JDBCRelation((select max(a) from t) q) [numPartitions=1] ",
     "Scan JDBCRelation((select max(a) from t) q) [numPartitions=1] [a#1] PushedFilters: [], "
     "ReadSchema: struct<a:int>",
     "JDBC|(select max(a) from t) q|a:int||?|?|?"},
    {"Scan hive db.t",
     "Scan hive db.t [a#1], HiveTableRelation [`db`.`t`, "
     "org.apache.hadoop.hive.ql.io.orc.OrcSerde]",
     "HiveORC|HiveTableRelation|?|?|?|?|?"},
    {"Scan ExistingRDD", "Scan ExistingRDD[a#1]", NULL},
    {"InMemoryTableScan", "InMemoryTableScan [a#1]", NULL},
};

TEST_ROWS(scans_are_read_from_their_descriptions, scans)
{
    struct plan_scan scan = {.name = scans[row].name, .description = scans[row].description};
    struct data_source s;

    ck_assert_int_eq(data_source_of(&scan, true, &s), scans[row].want != NULL);
    if (scans[row].want)
        assert_fields((struct str[]){s.format, s.location, s.schema, s.pushed_filters,
                                     s.runtime_filters, s.data_filters, s.partition_filters},
                      7, scans[row].want);
}

TEST(only_a_container_in_a_container_is_nested)
{
    ck_assert(!schema_is_nested(STR("a:array<int>,b:map<int,decimal(4,2)>,c:struct<d:int>")));
    ck_assert(!schema_is_nested(STR("a<b:int,c>d>:int,e:array<i...")));
    ck_assert(schema_is_nested(STR("a:int,b:struct<c:int,d:array<int>>")));
    ck_assert(schema_is_nested(STR("a:map<int,struct<b...")));
}

#define INSERT "InsertIntoHadoopFsRelationCommand"

static const struct {
    const char *name, *description;
    const char *want; /* command, format, location, database, table, mode, columns, partitions,
                         codec */
} writes[] = {
    {"Execute " INSERT,
     "Execute " INSERT " file:/o ut, false, [p#1], Parquet, [compression=ZSTD, "
     "__partition_columns=[\"p\",\"q\"]], Append, [a, p]",
     INSERT "|Parquet|file:/o ut|inapplicable|inapplicable|Append|a, p|p#1|ZSTD"},
    {"Execute " INSERT,
     "Execute " INSERT " " INSERT " file:/o, false, JSON, Map(compression -> gzip), Ignore, []",
     INSERT "|JSON|file:/o|inapplicable|inapplicable|Ignore||?|gzip"},
    {"Execute " INSERT,
     "Execute " INSERT " s3://t, [p=1], false, [p#1], 4 buckets, bucket columns: [a], ORC, "
     "Overwrite, `spark_catalog`.`db`.`t`, Index(s3://t), [a, p]",
     INSERT "|ORC|s3://t|db|t|Overwrite|a, p|p#1|?"},
    {"Execute Gpu" INSERT,
     "Execute Gpu" INSERT " gs://t, false, com.nvidia.spark.rapids.GpuOrcFileFormat@12a, "
     "[orc.compress=ZLIB], Append, [a], false, 0",
     "Gpu" INSERT "|Orc|gs://t|inapplicable|inapplicable|Append|a|?|ZLIB"},
    {"Execute " INSERT,
     "Execute " INSERT " gs://t, false, [p#1], Parquet, Map(), Overwrite, CatalogTable(\n"
     "Database: db\nTable: t\nLocation: gs://home\nSerde Library: a.ParquetHiveSerDe\n"
     "Partition Columns: [`p`, `q`]\nSchema: root\n |-- a: decimal(4,2)\n), Index@1, [a, p, q]",
     INSERT "|HiveParquet|gs://home|db|t|Overwrite|a, p, q|`p`, `q`|?"},
    {"Execute InsertIntoHiveTable",
     "Execute InsertIntoHiveTable `db`.`t`, a.LazySimpleSerDe, [d=Some(1)], true, false, [a], F@1",
     "InsertIntoHiveTable|HiveText|inapplicable|db|t|Overwrite|a|d=Some(1)|unknown"},
    {"AppendData", "AppendData Lambda@1, IcebergWrite(table=ice.db.t, format=PARQUET)",
     "AppendData|PARQUET|?|db|t|?|?|?|?"},
    {"WriteDelta", "WriteDelta a.SparkPositionDeltaWrite@1",
     "WriteDelta|IcebergPositionDelete|?|?|?|?|?|?|?"},
    {"AppendDataExecV1", "AppendDataExecV1 DeltaTableV2(x)",
     "AppendDataExecV1|Delta|?|?|?|?|?|?|?"},
    {"AtomicCreateTableAsSelect", "AtomicCreateTableAsSelect db.t",
     "AtomicCreateTableAsSelect|?|?|?|?|?|?|?|?"},
    {"Execute MergeIntoCommandEdge", "", "MergeIntoCommandEdge|Delta|?|?|?|?|?|?|?"},
    {"Execute SaveIntoDataSourceCommand", "Execute SaveIntoDataSourceCommand JdbcRelationProvider",
     "SaveIntoDataSourceCommand|JDBC|?|?|?|?|?|?|?"},
    {"Execute CreateViewCommand", "Execute CreateViewCommand `v`", NULL},
    {"WriteFiles", "WriteFiles", NULL},
};

TEST_ROWS(writes_are_read_from_their_arguments, writes)
{
    struct write_operation w;
    bool found = may_write(writes[row].name) &&
                 write_operation_of(writes[row].name, writes[row].description, NULL, true, &w);

    ck_assert_int_eq(found, writes[row].want != NULL);
    if (found)
        assert_fields((struct str[]){w.command, w.format, w.location, w.database, w.table, w.mode,
                                     w.columns, w.partitions, w.codec},
                      9, writes[row].want);
}

/* Spark cuts descriptions anywhere. Each copy is exact, so that ASan sees a read beyond it. */
TEST_ROWS(a_write_cut_anywhere_is_still_a_write, writes)
{
    for (size_t len = 0; len <= strlen(writes[row].description); len++) {
        char *cut = strndup(writes[row].description, len);
        struct write_operation write;

        ck_assert_int_eq(write_operation_of(writes[row].name, cut, cut, true, &write),
                         writes[row].want != NULL);
        free(cut);
    }
}

TEST_ROWS(a_scan_cut_anywhere_is_still_a_scan, scans)
{
    for (size_t len = 0; len <= strlen(scans[row].description); len++) {
        char *cut = strndup(scans[row].description, len);
        struct plan_scan scan = {.name = scans[row].name, .description = cut};
        struct data_source source;

        ck_assert_int_eq(data_source_of(&scan, true, &source), scans[row].want != NULL);
        free(cut);
    }
}

static const struct {
    const char *name, *platform, *gpu;
} platforms[] = {
    {"emr", "emr", NULL},
    {"emr-a10G", "emr", "a10g"},
    {"dataproc-gke", "dataproc-gke", NULL},
    {"dataproc-serverless-l4", "dataproc-serverless", "l4"},
    {"emr-", NULL, NULL},
    {"emr-h9", NULL, NULL},
    {"databricks", NULL, NULL},
    {"", NULL, NULL},
};

TEST_ROWS(platform_names_are_taken_apart, platforms)
{
    struct platform_name got = platform_parse(platforms[row].name);
    struct err err;

    ck_assert_pstr_eq(got.platform, platforms[row].platform);
    ck_assert_pstr_eq(got.gpu, platforms[row].gpu);
    ck_assert_int_eq(platform_check_name(platforms[row].name, &err), got.platform ? 0 : -1);
}
