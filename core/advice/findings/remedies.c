#include "core/advice/findings/remedies.h"

#include "core/advice/findings/advise.h"
#include "core/facts/error.h"

struct remedy {
    const char *const *signs; /* in the root cause's class or its line */
    const char *advice;
    int64_t since;      /* the first release that has what the advice names */
    const char *raises; /* a setting that is the other way out, or NULL */
    bool may_pass;
};

#define SINCE(major, minor) .since = SPARK_RELEASE(major, minor, 0)

/* The first that fits is given, so the causes come before the errors that only wrap them. Each has
 * Spark's error condition, and the words of the releases before there was one. */
/* clang-format off */
static const struct remedy remedies[] = {
    {NAMES("spark.driver.maxResultSize"),
     .advice = "Write the result to a table, or aggregate it, instead of collecting or broadcasting it",
     .raises = MAX_RESULT_SIZE},
    {NAMES("KRYO_BUFFER_OVERFLOW", "Kryo serialization failed: Buffer overflow"),
     .advice = "Split the record that is too large to serialise", .raises = KRYO_BUFFER},
    {NAMES("spark.rpc.message.maxSize"),
     .advice = "A task carries too much data: broadcast large values, and read large inputs from files instead of parallelize()",
     .raises = RPC_MESSAGE_SIZE},
    {NAMES("Task not serializable", "NotSerializableException", "not serializable result", "PicklingError"),
     .advice = "A function captures an object that cannot be sent to the executors. Create it inside the function, or copy only the fields that it needs"},
    {NAMES("No space left on device", "Disk quota exceeded", "ephemeral-storage", "local-dirs are bad", "local-dirs usable space"),
     .advice = "A local disk filled up, most often with shuffle and spill files. Give the executors larger disks, or spread the work over more of them"},
    {NAMES("QuotaExceededException"),
     .advice = "The directory's HDFS quota is used up. Delete what is no longer needed, or ask for more"},
    {NAMES("Too many open files"),
     .advice = "Raise the executors' limit on open files (ulimit -n), and close the files and connections that tasks open"},
    {NAMES("StackOverflowError"),
     .advice = "A plan, lineage or regular expression is too deep. Replace a loop of withColumn() or union() by one call, or cut it with checkpoint(); failing that, raise -Xss"},

    {NAMES("DIVIDE_BY_ZERO", "DIVIDED_BY_ZERO"), SINCE(3, 2),
     .advice = "Filter out the rows whose divisor is 0, or use try_divide(), which gives NULL for them"},
    {NAMES("REMAINDER_BY_ZERO"), SINCE(4, 0),
     .advice = "Filter out the rows whose divisor is 0, or use try_mod(), which gives NULL for them"},
    {NAMES("CAST_OVERFLOW_IN_TABLE_INSERT"),
     .advice = "A value does not fit its column. Widen the column's type, or filter out such rows"},
    {NAMES("CAST_INVALID_INPUT", "CAST_OVERFLOW"), SINCE(3, 2),
     .advice = "Correct the value that the error quotes, or use try_cast(), which gives NULL for it"},
    {NAMES("ARITHMETIC_OVERFLOW", "NUMERIC_VALUE_OUT_OF_RANGE", "DECIMAL_PRECISION_EXCEEDS"),
     .advice = "Cast the operands to a wider type, such as BIGINT or a DECIMAL with more digits"},
    {NAMES("INVALID_ARRAY_INDEX"), SINCE(3, 3),
     .advice = "Check the array's size first, or use try_element_at(), which gives NULL beyond its end"},
    {NAMES("DUPLICATED_MAP_KEY", "Duplicate map key"), SINCE(3, 0),
     .advice = "Remove the duplicate keys, or set spark.sql.mapKeyDedupPolicy=LAST_WIN to keep the last"},
    {NAMES("ANCIENT_DATETIME", "dates before 1582-10-15"),
     .advice = "The data has dates before 1582 or times before 1900. Set the rebase mode that the message names: LEGACY for files shared with Spark 2 or Hive, otherwise CORRECTED"},
    {NAMES("INCONSISTENT_BEHAVIOR_CROSS_VERSION", "SparkUpgradeException"), SINCE(3, 0),
     .advice = "Spark 3 reads date patterns more strictly. Correct the pattern, or set spark.sql.legacy.timeParserPolicy=LEGACY"},
    {NAMES("CANNOT_PARSE_TIMESTAMP"), SINCE(3, 5),
     .advice = "Make the pattern match the data, or use try_to_timestamp(), which gives NULL where it does not"},
    {NAMES("MALFORMED_RECORD_IN_PARSING", "MALFORMED_CSV_RECORD", "Malformed records are detected", "BadRecordException"),
     .advice = "Correct the record or the schema, or read with mode=PERMISSIVE and a column for corrupt records"},
    {NAMES("NOT_NULL_ASSERT_VIOLATION", "NOT_NULL_CONSTRAINT", "Null value appeared in non-nullable"),
     .advice = "Filter out or fill the nulls, or let the column be null"},
    {NAMES("SCALAR_SUBQUERY_TOO_MANY_ROWS", "ore than one row returned by a subquery"),
     .advice = "Make the subquery return one row, with an aggregate or a narrower filter"},
    {NAMES("MERGE_CARDINALITY_VIOLATION", "DELTA_MULTIPLE_SOURCE_ROW_MATCHING", "multiple source rows matched"),
     .advice = "Several source rows match one target row. Remove the duplicates of the merge key from the source first"},
    {NAMES("DELTA_CONCURRENT", "ConcurrentAppendException", "ConcurrentDeleteReadException", "CommitFailedException", "Found conflicting files"),
     .advice = "Another writer changed the table meanwhile. Name the partition in the write's condition, run the writers one after the other, or try again"},

    {NAMES("TABLE_OR_VIEW_ALREADY_EXISTS", "PATH_ALREADY_EXISTS", "LOCATION_ALREADY_EXISTS", "AlreadyExistsException", "already exists"),
     .advice = "An earlier or a concurrent run left it there. Remove it first, or write with the mode overwrite or append"},
    {NAMES("TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "Table or view not found", "NoSuchTableException"),
     .advice = "Check the name, the current catalog and schema, and whether the job that creates it has run"},
    {NAMES("UNRESOLVED_COLUMN", "FIELD_NOT_FOUND", "given input columns"),
     .advice = "Check the column's name against the input's schema, which may have changed"},
    {NAMES("PATH_NOT_FOUND", "Path does not exist", "Input path does not exist", "UNABLE_TO_INFER_SCHEMA"),
     .advice = "Check the path, and whether the job that writes it has finished"},
    {NAMES("FILE_NOT_EXIST", "FileNotFoundException", "NoSuchKey"),
     .advice = "The file was there when it was listed, or should have been. Do not overwrite an input while it is read, and run REFRESH TABLE after another job has rewritten it"},
    {NAMES("PARQUET_COLUMN_DATA_TYPE_MISMATCH", "SchemaColumnConvertNotSupportedException", "Parquet column cannot be converted", "CANNOT_MERGE_SCHEMAS"),
     .advice = "The files disagree with the schema on a column's type. Rewrite them, or read them separately and cast"},
    {NAMES("CANNOT_READ_FILE_FOOTER", "is not a Parquet file", "Could not read footer", "Unexpected end of input stream"),
     .advice = "The file is damaged or still being written. Write it again or remove it; spark.sql.files.ignoreCorruptFiles=true skips it, and loses its rows",
     SINCE(2, 1)},
    {NAMES("AccessDenied", "AccessControlException", "Access Denied", "Permission denied", "403 Forbidden", "Status Code: 403", "AuthorizationPermissionMismatch"),
     .advice = "Give the application's identity access to that path or table, on the executors as well as the driver"},
    {NAMES("ExpiredToken", "InvalidToken", "token has expired", "Failed to find any Kerberos tgt"),
     .advice = "The credentials ran out. Use ones that renew themselves, such as a role or a keytab"},
    {NAMES("SlowDown", "Slow Down", "reduce your request rate", "TooManyRequests", "ServerBusy"),
     .advice = "The store limits the rate of requests. Read and write fewer and larger files, or run fewer tasks at once",
     .may_pass = true},
    {NAMES("Some data may have been lost", "OffsetOutOfRangeException", "KAFKA_DATA_LOSS"),
     .advice = "Kafka deleted records before they were read. Keep them for longer or read faster; the option failOnDataLoss=false goes on without them"},
    {NAMES("STATE_STORE_KEY_SCHEMA_NOT_COMPATIBLE", "STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE", "StateSchemaNotCompatible"),
     .advice = "The query no longer fits the state in its checkpoint. Undo the change, or start from a new checkpoint"},
    {NAMES("SocketTimeoutException", "ConnectException", "UnknownHostException", "Connection refused", "Connection reset", "Communications link failure"),
     .advice = "Another system did not answer. Check that it was up and can be reached from the cluster",
     .may_pass = true},

    {NAMES("ModuleNotFoundError", "ImportError"),
     .advice = "Install the module in the executors' Python, or ship it with --py-files or --archives"},
    {NAMES("PYTHON_VERSION_MISMATCH", "Python in worker has different version"),
     .advice = "Point PYSPARK_PYTHON and PYSPARK_DRIVER_PYTHON at the same version of Python"},
    {NAMES("Python worker exited unexpectedly"),
     .advice = "Python crashed, or was killed for its memory: the executor's log tells which. For memory, give the function smaller groups or batches",
     .raises = EXECUTOR_OVERHEAD},
    {NAMES("ClassNotFoundException", "NoClassDefFoundError", "DATA_SOURCE_NOT_FOUND"),
     .advice = "Add the jar that has the class with --jars or --packages, so that the executors get it too"},
    {NAMES("NoSuchMethodError", "NoSuchFieldError", "AbstractMethodError", "InvalidClassException", "UnsupportedClassVersionError", "IncompatibleClassChangeError"),
     .advice = "Two versions of a library clash. Build against the cluster's Spark, Scala and Java, or shade the library"},
    {NAMES("FAILED_EXECUTE_UDF", "Failed to execute user defined function"),
     .advice = "Correct the user-defined function, and make it accept nulls"},
    {NAMES("FOREACH_BATCH_USER_FUNCTION_ERROR", "FOREACH_USER_FUNCTION_ERROR"),
     .advice = "The stream's own function raised this error. Correct it, or catch there what may pass; a restart runs the batch again"},
};
/* clang-format on */

/* A condition is more exact than its words, which may quote anything. */
static const struct remedy *remedy_for(const struct inquiry *inquiry, struct root_cause cause)
{
    const char *texts[] = {cause.error_class, cause.error};
    bool only_wraps = text_contains(cause.error, " Caused by: ");

    for (size_t t = only_wraps; t < ARRAY_LEN(texts); t++)
        for (const struct remedy *it = remedies; it < remedies + ARRAY_LEN(remedies); it++)
            if ((!it->since || inquiry->site.release >= it->since) &&
                text_contains_any(texts[t], it->signs))
                return it;
    return NULL;
}

enum remedy_kind advise_remedy(struct buf *advice, const struct inquiry *inquiry,
                               const char *message)
{
    struct intern_pool texts = {0};
    const struct remedy *remedy = remedy_for(inquiry, root_cause_of(&texts, message));

    intern_release(&texts);
    if (!remedy)
        return NO_REMEDY;
    buf_add_text(advice, remedy->advice);
    if (remedy->raises && can_set(inquiry, remedy->raises)) {
        buf_add_text(advice, ". Or ");
        raise_setting(advice, inquiry, remedy->raises);
    }
    buf_add_char(advice, '.');
    return remedy->may_pass ? ERROR_MAY_PASS : REMEDY_NEEDED;
}
