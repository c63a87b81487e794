#include "core/folder/summary.h"

#include <errno.h>
#include <inttypes.h>

#include "core/base/hash.h"
#include "core/base/version.h"
#include "core/table/row_json.h"

#define FILES_KEY "files"

TABLE_DEFINE(summary_table, summary, SUMMARY_COLUMNS, .name = "summary");
TABLE_DEFINE(run_key_table, run_key, RUN_KEY_COLUMNS, .name = "run_key");

#define COPY_FIELD(type, field, name, unit, meaning) to->field = from->field;

void summary_set_app(struct summary *summary, const struct app_fact *app)
{
    struct summary *to = summary;
    const struct app_fact *from = app;

    APP_FACT_COLUMNS(COPY_FIELD)
}

struct app_fact summary_app(const struct summary *summary)
{
    struct app_fact app, *to = &app;
    const struct summary *from = summary;

    APP_FACT_COLUMNS(COPY_FIELD)
    return app;
}

int summary_write(const struct summary *summary, const char *folder, enum outfile_mode mode,
                  struct err *err)
{
    struct buf files = {0};
    int rc = seal_list_files(folder, &files, err);

    if (rc == 0) {
        struct outfile out;

        outfile_init(&out, folder, SUMMARY_FILE, mode);
        json_add_row(&out.buf, &summary_table, summary,
                     (struct json_style){.quotes_decimals = true});
        out.buf.len -= strlen("}");
        buf_add_text(&out.buf, ",\"" FILES_KEY "\":");
        json_add_text(&out.buf, buf_text(&files));
        buf_add_text(&out.buf, "}\n");
        rc = outfile_commit(&out, err);
    }
    buf_release(&files);
    return rc;
}

static int decode(struct str json, struct intern_pool *texts, struct summary *summary,
                  struct seal *seal, struct err *err)
{
    json_error_t syntax;
    json_t *object = json_loadb(json.at, json.len, 0, &syntax);

    if (!object)
        return err_set(err, "not JSON (%s)", syntax.text);

    int64_t version = json_integer_value(json_object_get(object, "formatVersion"));
    int rc = row_from_json(&summary_table, object, texts, summary, err);

    if (version > OUTPUT_FORMAT_VERSION) {
        rc = err_set(err, "output format %" PRId64 " needs a newer sparkprof", version);
        err->system_error = ENOTSUP;
    } else if (rc == 0 && (version < 1 || !summary->id || !summary->name || !summary->log_address ||
                           summary->attempt == NO_VALUE)) {
        rc = err_set(err, "not a sparkprof summary");
    } else if (rc == 0 && seal) {
        buf_reset(&seal->files);
        buf_add_text(&seal->files,
                     text_or(json_string_value(json_object_get(object, FILES_KEY)), ""));
    }
    json_decref(object);
    return rc;
}

static int read_text(const char *folder, struct buf *json, int64_t *hash, struct err *err)
{
    char *path = path_join(folder, SUMMARY_FILE);
    int rc = file_read(path, json, err);

    *hash = (int64_t)(hash_str(buf_str(json)) >> 1);
    free(path);
    return rc;
}

int summary_read(const char *folder, struct intern_pool *texts, struct summary *summary,
                 struct seal *seal, struct err *err)
{
    struct buf json = {0};
    int64_t unused;
    int rc = read_text(folder, &json, seal ? &seal->summary_hash : &unused, err);

    if (rc == 0 && decode(buf_str(&json), texts, summary, seal, err) < 0)
        rc = err_wrap(err, "cannot read '%s/" SUMMARY_FILE "'", folder);
    buf_release(&json);
    return rc;
}

int summary_hash(const char *folder, int64_t *hash, struct err *err)
{
    struct buf json = {0};
    int rc = read_text(folder, &json, hash, err);

    buf_release(&json);
    return rc;
}
