#include "scheduler/merge/combine/stack.h"

#include "core/base/file.h"
#include "core/table/csv.h"
#include "core/table/row_json.h"
#include "scheduler/merge/combine/stored_table.h"

struct stack {
    struct outfile file;
    struct buf prefix; /* the current application's index and a comma */
    size_t nrows;
};

void stack_open(struct outfile *out, const struct report *report, const struct table_def *table)
{
    char *name = xasprintf("%s.csv", table->name);

    outfile_init(out, report->directory, name, OUTFILE_STAGED);
    buf_add_text(&out->buf, APP_INDEX_COLUMN ",");
    csv_add_header(&out->buf, table);
    free(name);
}

int stack_close(struct outfile *out, size_t nrows, int rc, struct err *err)
{
    if (rc == 0 && nrows)
        return outfile_commit(out, err);
    outfile_abandon(out);
    return rc;
}

static void add_record(void *context, struct str record)
{
    struct stack *stack = context;

    buf_add(&stack->file.buf, stack->prefix.data, stack->prefix.len);
    buf_add_str(&stack->file.buf, record);
    outfile_drain(&stack->file);
    stack->nrows++;
}

int stack_table(const struct report *report, const struct table_def *table, size_t *nrows,
                struct err *err)
{
    struct stack stack = {0};
    int rc = 0;

    stack_open(&stack.file, report, table);
    for (size_t i = 0; rc == 0 && i < report->napps; i++) {
        buf_reset(&stack.prefix);
        buf_add_int(&stack.prefix, (int64_t)i + 1);
        buf_add_char(&stack.prefix, ',');
        rc = stored_table_read_records(table, &report->apps[i], report->style.raw_csv, add_record,
                                       &stack, err);
    }
    buf_release(&stack.prefix);
    *nrows = stack.nrows;
    return stack_close(&stack.file, stack.nrows, rc, err);
}

static int add_build_info(struct buf *out, const struct app_folder *app, struct err *err)
{
    json_t *info;
    int rc = folder_read_build_info(app, &info, err);

    if (info)
        json_add_to_buf(out, info, JSON_INDENT(2));
    else
        buf_add_text(out, "{}"); /* an object's place is its appIndex */
    json_decref(info);
    return rc;
}

int stack_build_info(const struct report *report, struct err *err)
{
    struct outfile out;
    int rc = 0;

    outfile_init(&out, report->directory, BUILD_INFO_FILE, OUTFILE_STAGED);
    for (size_t i = 0; rc == 0 && i < report->napps; i++) {
        buf_add_text(&out.buf, i ? ", " : "[ ");
        rc = add_build_info(&out.buf, &report->apps[i], err);
        outfile_drain(&out);
    }
    buf_add_text(&out.buf, " ]\n");
    return stack_close(&out, report->napps, rc, err);
}
