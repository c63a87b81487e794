#include "core/folder/summary.h"

#include <errno.h>
#include <inttypes.h>

#include "core/base/file.h"
#include "core/base/outfile.h"
#include "core/base/version.h"
#include "core/table/row_json.h"

TABLE_DEFINE(summary_table, summary, SUMMARY_COLUMNS, .name = "summary");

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

void summary_encode(const struct summary *summary, struct buf *out)
{
    json_t *object = row_to_json(&summary_table, summary);

    json_add_to_buf(out, object, JSON_COMPACT);
    json_decref(object);
}

int summary_decode(struct str json, struct intern_pool *texts, struct summary *summary,
                   struct err *err)
{
    json_error_t syntax;
    json_t *object = json_loadb(json.at, json.len, 0, &syntax);

    if (!object)
        return err_set(err, "not JSON (%s); delete its folder, or profile its log again",
                       syntax.text);

    int64_t version = json_integer_value(json_object_get(object, "formatVersion"));
    int rc = version > OUTPUT_FORMAT_VERSION
                 ? err_set(err, "output format %" PRId64 " needs a newer sparkprof", version)
                 : row_from_json(&summary_table, object, texts, summary, err);

    if (rc == 0 && (version < 1 || !summary->id || !summary->name || !summary->log_address ||
                    summary->attempt == NO_VALUE))
        rc = err_set(err, "not a sparkprof summary");
    json_decref(object);
    return rc;
}

int summary_write(const struct summary *summary, const char *staged_folder, struct err *err)
{
    struct outfile out;

    outfile_init(&out, staged_folder, SUMMARY_FILE, OUTFILE_STAGED);
    summary_encode(summary, &out.buf);
    buf_add_char(&out.buf, '\n');
    return outfile_commit(&out, err);
}

int summary_read(const char *folder, struct intern_pool *texts, struct summary *summary,
                 struct err *err)
{
    char *path = path_join(folder, SUMMARY_FILE);
    struct buf json = {0};
    int rc = file_read(path, &json, err);
    int cause = rc < 0 ? errno : EINVAL;

    if (rc == 0 && summary_decode(buf_str(&json), texts, summary, err) < 0)
        rc = err_wrap(err, "cannot read '%s'", path);
    buf_release(&json);
    free(path);
    errno = cause;
    return rc;
}
