#include "core/base/intern.h"
#include "core/base/redact.h"
#include "tests/unit/unit.h"

/* Each secret stands between « and ». */
static const char *const texts[] = {
    "Map(user -> bob, password -> «hunter 2», dbtable -> t), Append",
    "Map(PassWord -> «a,b)c(d)»), Append",
    "[fs.s3a.access.key=«AK», fs.s3a.secret.key=«a=b&c»], Append",
    "[user=u,password=«p»,dbtable=t]",
    "reading jdbc:mysql://h:3306/db?password=«pw»&ssl=1 today",
    "reading jdbc:mysql://h/db?user=a@b&password=«pw» today",
    "jdbc:sqlserver://h;password=«p w»;user=u",
    "reading Server=db;UID=etl;PWD=«Zq1» today",
    "Driver=x;Pwd={«a;b=c}}d»};Port=1",
    "AccountName=a;AccountKey=«ab/c+d==»;EndpointSuffix=core",
    "https://a.blob.example/c?sv=2022-11-02&sig=«a%2Fb»&sp=r",
    "https://b.example/k?X-Amz-Credential=«a/b»&X-Amz-Signature=«0f» failed",
    "https://maps.example/v1?key=«abc»",
    "No such file: s3a://«KEY:12/b+c»@lake/day, sorry",
    "InMemoryFileIndex[s3a://«KEY:abc»..., PartitionFilters: []",
    "postgresql://etl:«p@ss»@db:5432/a@b and redis://:«1x»@h",
    "jdbc:oracle:thin:scott/«tiger»@db:1521/x",
    "SparkSubmit --conf spark.executorEnv.OPENAI_API_KEY=«k» etl.py --db-password «p» --day 3",
    "-Dfs.azure.account.key.acct.dfs.core.windows.net=«k» -Xss4m",
    "failed, password=«x» was rejected",
    "{\"user\":\"u\",\"client_secret\": \"«a \\\" b»\",\"token\":\"«t»\"}",
    "\"{\\\"apiKey\\\":\\\"«k»\\\"}\"",
    "{'password': '«p»'} at .option(\"sfPassword\", \"«p»\")",
    "CREATE TABLE t OPTIONS (user 'u', password '«it''s»', token '«t»')",
    "SET fs.s3a.secret.key = «abc» now",
    "CREATE USER u IDENTIFIED BY '«p»'",
    "login with password: «p» failed",
    "{\"key\": \"db.password\", \"value\": \"«p»\"}",
    "<password>«p»</password>",
    "Authorization: Bearer «abc123.def» and Authorization: Basic «dTpw»",
    "-----BEGIN RSA PRIVATE KEY-----«\nMIIE\nab==\n»-----END RSA PRIVATE KEY-----",
    "bad «eyJhbGciOiJub25lIn0.e30.c2ln» and «dapi0123456789abcdef01» here",
    "/logs/token=«abc»/app-1",

    "Filter ((token#3 = 5) AND (secret#4 >= 2))",
    "ReadSchema: struct<password:string,a:array<token>>",
    " |-- password: string (nullable = true)",
    "Access denied for user 'u' (using password: YES)",
    "Unexpected token: < and unexpected token 'x' where a.token = b.token",
    "train max_tokens=512 tokenizer=bert partition_key=3 sigma=2 bypass=1",
    "abfss://box@acct.dfs.core.windows.net/a hdfs://nn:8020/u@x spark://Scheduler@h:7077",
    "s3a://lake/hour=10:00/a@b http://[::1]:80/a@b",
    "/run/secrets: No such file or directory",
    "the bearer certificate has basic constraints",
    "token= => ->",
    "",
};

static void fill_in(struct buf *out, const char *text, bool redacted)
{
    for (const char *open; (open = strstr(text, "«")); text = strstr(open, "»") + strlen("»")) {
        buf_add_str(out, str_between(text, open));
        buf_add_str(out, redacted ? STR(REDACTED_TEXT)
                                  : str_between(open + strlen("«"), strstr(open, "»")));
    }
    buf_add_text(out, text);
}

TEST_ROWS(secrets_go_and_the_words_around_them_stay, texts)
{
    struct intern_pool pool = {0};
    struct buf given = {0}, want = {0}, scratch = {0};

    fill_in(&given, texts[row], false);
    fill_in(&want, texts[row], true);

    const char *got = intern(&pool, buf_str(&given));

    ck_assert_str_eq(got, buf_text(&want));
    ck_assert_ptr_eq(intern(&pool, buf_str(&given)), got);
    ck_assert_ptr_eq(intern(&pool, buf_str(&want)), got);
    ck_assert_ptr_eq(redact_text(str_of(got), &scratch).at, got);
    buf_release(&given);
    buf_release(&want);
    buf_release(&scratch);
    intern_release(&pool);
}

/* Each cut text is a block of its own, so that the sanitizer sees a read past its end. */
TEST_ROWS(a_cut_text_is_read_within_its_bounds, texts)
{
    struct buf given = {0}, scratch = {0};

    fill_in(&given, texts[row], false);
    for (size_t len = 1; len <= given.len; len++) {
        char *cut = memcpy(xmalloc(len), given.data, len);
        struct str clean = redact_text((struct str){cut, len}, &scratch);

        ck_assert(clean.at == cut || strstr(clean.at, REDACTED_TEXT));
        free(cut);
    }
    buf_release(&given);
    buf_release(&scratch);
}

static const struct {
    const char *name, *value;
    bool is_secret;
} properties[] = {
    {"spark.db.PassWord", "x", true},
    {"spark.note", "a token", true},
    {"fs.azure.account.key.acct.dfs.core.windows.net", "x", true},
    {"fs.azure.sas.box.acct.blob.core.windows.net", "x", true},
    {"fs.gs.auth.service.account.private.key", "x", true},
    {"fs.s3a.encryption.key", "x", true},
    {"spark.yarn.appMasterEnv.MAPS_APIKEY", "x", true},
    {"spark.executorEnv.STRIPE_KEY", "x", true},
    {"spark.executorEnv.DB_PASS", "x", true},
    {"spark.sql.mapKeyDedupPolicy", "LAST_WIN", false},
    {"fs.s3a.aws.credentials.provider", "a.B", false},
    {"fs.azure.account.keyprovider.acct", "a.B", false},
    {"spark.shuffle.sort.bypassMergeThreshold", "200", false},
};

TEST_ROWS(a_property_is_judged_by_its_name_and_value, properties)
{
    const char *value = properties[row].value;

    ck_assert_str_eq(redact_property(str_of(properties[row].name), str_of(value)).at,
                     properties[row].is_secret ? REDACTED_TEXT : value);
}
