#include "core/folder/migrate.h"

#include "core/base/outfile.h"
#include "core/base/redact.h"
#include "core/base/version.h"
#include "core/folder/catalog.h"
#include "core/table/csv.h"
#include "core/table/reader.h"

/* A shorter value would be found in much that is no secret. */
#define MIN_SECRET_BYTES 6

struct migration {
    const struct app_folder *folder;
    const char *output;
    /* Values that only their property's name marks as secret. Reports and pages show them apart
     * from that name. */
    name_list values;
    bool found_secret;
};

static int note_secret_value(void *context, const void *row, struct err *err)
{
    struct migration *migration = context;
    const struct property *property = row;
    struct str value = str_of(property->value);

    (void)err;
    if (value.len >= MIN_SECRET_BYTES &&
        !str_equal(redact_property(str_of(text_or(property->name, "")), value), value))
        VEC_PUSH(migration->values, xstrdup(property->value));
    return 0;
}

static void add_clean_text(struct migration *migration, struct buf *out, struct str text)
{
    struct buf scratch = {0}, replaced = {0};
    size_t start = out->len;

    buf_add_str(out, redact_text(text, &scratch));
    VEC_EACH (value, migration->values) {
        const char *at = buf_text(out) + start, *end = out->data + out->len, *found;

        buf_reset(&replaced);
        for (; (found = memmem(at, (size_t)(end - at), *value, strlen(*value)));
             at = found + strlen(*value))
            buf_printf(&replaced, "%.*s" REDACTED_TEXT, (int)(found - at), at);
        buf_add_str(&replaced, str_between(at, end));
        out->len = start;
        buf_add_str(out, buf_str(&replaced));
    }
    migration->found_secret |= !str_equal(text, (struct str){out->data + start, out->len - start});
    buf_release(&scratch);
    buf_release(&replaced);
}

/* Texts are the cells in quotes. In a property table the value is the last cell, after its name. */
static void add_clean_record(struct migration *migration, struct buf *out,
                             const struct csv_reader *in, bool is_property)
{
    struct str written = in->record;
    struct buf scratch = {0};

    for (size_t i = 0; i < in->cells.len; i++) {
        struct str cell = record_take_cell(&written), text = in->cells.items[i];

        if (is_property && i > 0 && i + 1 == in->cells.len && text.at)
            text = redact_property(in->cells.items[i - 1], text);
        if (cell.len && cell.at[0] == '"') {
            text = redact_text(text, &scratch);
            migration->found_secret |= !str_equal(text, in->cells.items[i]);
            csv_add_text(out, text.at, migration->folder->summary.raw_csv == 1);
        } else {
            buf_add_str(out, cell);
        }
        buf_add_char(out, i + 1 < in->cells.len ? ',' : '\n');
    }
    buf_release(&scratch);
}

static int add_clean_table(struct migration *migration, struct buf *out, const char *file,
                           struct err *err)
{
    char *name = xasprintf("%.*s", (int)(strlen(file) - strlen(".csv")), file);
    bool is_properties = false;
    struct csv_reader in;
    int rc = csv_reader_open(&in, migration->folder->path, name, err);

    for (size_t i = 0; i < catalog_len; i++)
        is_properties |= catalog[i].is_properties && text_equal(catalog[i].view->table->name, name);
    while (rc >= 0 && (rc = csv_reader_next(&in, err)) > 0 &&
           (rc = csv_reader_split(&in, migration->folder->summary.raw_csv == 1, err)) == 0)
        add_clean_record(migration, out, &in, is_properties && in.nrecords > 1);
    csv_reader_close(&in);
    free(name);
    return rc;
}

static int mark_output(const struct migration *migration, struct err *err)
{
    struct outfile mark;

    if (!migration->found_secret || folder_holds(migration->output, OLD_SECRETS_FILE))
        return 0;
    outfile_init(&mark, migration->output, OLD_SECRETS_FILE, OUTFILE_STAGED);
    return outfile_commit(&mark, err);
}

static int clean_file(struct migration *migration, const char *name, struct err *err)
{
    char *path = path_join(migration->folder->path, name);
    struct buf before = {0};
    struct outfile out;
    int rc = file_read(path, &before, err);

    outfile_init(&out, migration->folder->path, name, OUTFILE_DURABLE);
    if (rc == 0 && text_ends_with(name, ".csv"))
        rc = add_clean_table(migration, &out.buf, name, err);
    else if (rc == 0)
        add_clean_text(migration, &out.buf, buf_str(&before));
    if (rc == 0 && !str_equal(buf_str(&before), buf_str(&out.buf)))
        rc = mark_output(migration, err) < 0 ? -1 : outfile_commit(&out, err);
    outfile_abandon(&out);
    buf_release(&before);
    free(path);
    return rc;
}

/* The tables go last: they are what tells the secret values, should this have to be done again. */
static int clean_files(struct migration *migration, struct err *err)
{
    name_list names = {0};
    int rc = directory_list(migration->folder->path, &names, err);

    for (int is_table = 0; is_table <= 1; is_table++) {
        VEC_EACH (name, names) {
            char *path = path_join(migration->folder->path, *name);

            if (rc == 0 && text_ends_with(*name, ".csv") == is_table && (*name)[0] != '.' &&
                !text_equal(*name, SUMMARY_FILE) && !path_is_directory(path))
                rc = clean_file(migration, *name, err);
            free(path);
        }
    }
    name_list_release(&names);
    return rc;
}

int folder_migrate(const struct app_folder *folder, const char *output, struct err *err)
{
    struct migration migration = {.folder = folder, .output = output};
    struct summary summary = folder->summary; /* its texts were cleaned as they were read */
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < catalog_len; i++)
        if (catalog[i].is_properties)
            rc = table_read(catalog[i].view->table, folder->path, summary.raw_csv == 1,
                            note_secret_value, &migration, err);
    if (rc == 0)
        rc = clean_files(&migration, err);
    summary.format_version = OUTPUT_FORMAT_VERSION;
    if (rc == 0)
        rc = summary_write(&summary, folder->path, OUTFILE_DURABLE, err);
    name_list_release(&migration.values);
    return rc;
}
