/* The stores' listings, the files that hold credentials and settings, and the answers of token
 * services. The first byte picks one. */
#include "core/input/address.h"
#include "core/input/remote/credentials/aws_services.h"
#include "core/input/remote/credentials/azure_access.h"
#include "core/input/remote/credentials/google.h"
#include "core/input/remote/hadoop_config.h"
#include "core/input/remote/history_server.h"
#include "core/input/source.h"
#include "tests/fuzz/fuzz.h"

#define AZURE_HOST "acct.dfs.core.windows.net"
#define GRANTS "{\"access_token\":\"a\"}\n{\"accessToken\":\"b\"}\n"

/* A log that a listing gave must reach a worker unchanged. */
static void group_and_send(file_list *files)
{
    log_list logs = {0};
    struct buf sent = {0};
    struct log received;
    struct err err;

    layout_group(files, &logs);
    VEC_EACH (log, logs) {
        buf_reset(&sent);
        log_encode(log, &sent);
        REQUIRE(log_decode(buf_str(&sent), &received, &err) == 0, "%s", err.message);
        REQUIRE(log_fingerprint(log) == log_fingerprint(&received), "a log changed on its way");
        REQUIRE(log_size(log) >= 0, "a negative size");
        log_release(&received);
    }
    buf_release(&sent);
    log_list_release(&logs);
}

static int read_listing(const char *address, struct str text, struct arena *texts, struct err *err)
{
    entry_list entries = {0};
    file_list files = {0};

    offline_set_answers(text);

    int rc = source_list(address, &entries, err);

    VEC_EACH (entry, entries) {
        const char *name = arena_printf(texts, "%s%s", address, entry->name);

        file_list_add(&files, xstrdup(name),
                      (struct log_part){.address = xstrdup(name),
                                        .size = entry->size,
                                        .mtime_ns = entry->mtime_ns});
    }
    group_and_send(&files);
    entry_list_release(&entries);
    return rc;
}

/* The first line is the end of the address. */
static int read_history_listing(struct str text, struct arena *texts, struct err *err)
{
    struct str path = fuzz_take_line(&text);
    file_list files = {0};

    offline_set_answers(text);

    int rc = history_list(arena_printf(texts, "http://history.invalid/%.*s", STR_ARGS(path)),
                          &files, err);

    group_and_send(&files);
    return rc;
}

/* Only parsed, so that no credential_process is ever run. */
static int read_aws_file(struct str text, struct arena *texts, struct err *err)
{
    struct aws_file file = {0};
    int rc = aws_file_parse(&file, arena_text(texts, text), texts, err);

    REQUIRE(!text_contains(aws_file_value(&file, "default", "region"), "\n"),
            "a value has two lines");
    text_map_release(&file.values);
    return rc;
}

static int read_sts_answer(struct str text, struct arena *texts, struct err *err)
{
    const struct aws_config config = {.region = "here", .sts_endpoint = "sts.invalid"};
    struct credential keys = {.id = "id", .secret = "secret"};

    offline_set_answers(text);
    if (aws_assume_role(&config, &(struct aws_role){.arn = "role"}, &keys, texts, err) < 0)
        return -1;
    REQUIRE(keys.id && keys.secret, "a role was assumed without keys");
    return 0;
}

static int read_google_file(struct str text, struct arena *texts, struct err *err)
{
    struct credential credential = {0};

    fuzz_write_file("google.json", text);
    offline_set_answers(STR(GRANTS));
    if (google_credential_of_file("google.json", &credential, texts, err) < 0)
        return -1;
    REQUIRE(credential.token, "signed in without a token");
    return 0;
}

static int read_hadoop_file(struct str text, struct arena *texts, struct err *err)
{
    struct hadoop_config config = {0};

    fuzz_write_file("core-site.xml", text);

    int rc = hadoop_config_read(&config, ".", err);

    VEC_EACH (property, config.properties)
        hadoop_config_value(&config, property->name, texts);
    hadoop_config_release(&config);
    return rc;
}

static int read_connection_string(struct str text, struct arena *texts, struct err *err)
{
    struct transfer_request request = {.method = "GET"};
    struct azure_access access;

    setenv("AZURE_STORAGE_CONNECTION_STRING", arena_text(texts, text), true);

    int rc = azure_access_find(&access, AZURE_HOST, texts, err);

    unsetenv("AZURE_STORAGE_CONNECTION_STRING");
    if (rc == 0) {
        buf_printf(&request.url, "https://%s/c", access.endpoint);
        rc = azure_authorize(&request, &access, err);
    }
    buf_release(&request.url);
    buf_release(&request.headers);
    return rc;
}

/* None of the user's own credentials is read, and no failure is waited out. */
static void set_variables(void)
{
    static const char *const settings[][2] = {
        {"HOME", "."},
        {"HADOOP_CONF_DIR", "none"},
        {"AWS_ACCESS_KEY_ID", "id"},
        {"AWS_SECRET_ACCESS_KEY", "secret"},
        {"AZURE_STORAGE_SAS_TOKEN", "sig=1"},
        {"NO_GCE_CHECK", "true"},
        {"SPARKPROF_HTTP_RETRIES", "0"},
        {"SPARKPROF_HTTP_OUTAGE", "1000000"},
    };

    clearenv();
    for (size_t i = 0; i < ARRAY_LEN(settings); i++)
        setenv(settings[i][0], settings[i][1], true);
}

void fuzz_one(struct str input)
{
    static const char *const stores[] = {"s3://b/", "gs://b/", "abfss://c@" AZURE_HOST "/",
                                         "webhdfs://etl@namenode.invalid:1/"};
    static int (*const readers[])(struct str text, struct arena *texts, struct err *err) = {
        read_history_listing, read_aws_file,    read_sts_answer,
        read_google_file,     read_hadoop_file, read_connection_string};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    size_t choice = fuzz_take_selector(&input) % (ARRAY_LEN(stores) + ARRAY_LEN(readers));
    struct arena texts = {0};
    struct err err = {0};

    pthread_once(&once, set_variables);
    fuzz_succeeded(choice < ARRAY_LEN(stores)
                       ? read_listing(stores[choice], input, &texts, &err)
                       : readers[choice - ARRAY_LEN(stores)](input, &texts, &err),
                   &err);
    arena_release(&texts);
}
