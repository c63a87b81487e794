#include "core/table/row_json.h"

void json_use_checked_allocation(void)
{
    json_set_alloc_funcs(xmalloc, free);
}

static int add_bytes(const char *bytes, size_t len, void *out)
{
    buf_add(out, bytes, len);
    return 0;
}

void json_add_to_buf(struct buf *out, const json_t *value, size_t flags)
{
    json_dump_callback(value, add_bytes, out, flags | JSON_ENCODE_ANY);
}

static json_t *cell_to_json(const struct column *column, const void *cell)
{
    char digits[NUMBER_TEXT_MAX];

    if (cell_is_absent(column, cell))
        return json_null();
    switch (column->type) {
    case COLUMN_INT:
        return json_integer(*(const int64_t *)cell);
    case COLUMN_BOOL:
        return json_boolean(*(const int64_t *)cell);
    case COLUMN_DECIMAL:
        return json_stringn(
            digits, (size_t)(decimal_format(digits, *(const struct decimal *)cell) - digits));
    default:
        return json_string(*(const char *const *)cell);
    }
}

json_t *row_to_json(const struct table_def *table, const void *row)
{
    json_t *object = json_object();
    const char *cell = row;

    for (size_t i = 0; i < table->ncolumns; cell += cell_size(&table->columns[i++]))
        json_object_set_new_nocheck(object, table->columns[i].name,
                                    cell_to_json(&table->columns[i], cell));
    return object;
}

static bool cell_from_json(const struct column *column, const json_t *value,
                           struct intern_pool *texts, void *cell)
{
    struct str text = {json_string_value(value), json_string_length(value)};

    if (!value || json_is_null(value))
        return cell_parse(column, (struct str){0}, cell);
    switch (column->type) {
    case COLUMN_INT:
        *(int64_t *)cell = json_integer_value(value);
        return json_is_integer(value);
    case COLUMN_BOOL:
        *(int64_t *)cell = json_is_true(value);
        return json_is_boolean(value);
    case COLUMN_DECIMAL:
        return text.at && cell_parse(column, text, cell);
    default:
        *(const char **)cell = intern(texts, text);
        return text.at;
    }
}

int row_from_json(const struct table_def *table, const json_t *object, struct intern_pool *texts,
                  void *row, struct err *err)
{
    char *cell = row;

    if (!json_is_object(object))
        return err_set(err, "not a JSON object");
    for (size_t i = 0; i < table->ncolumns; cell += cell_size(&table->columns[i++])) {
        const struct column *column = &table->columns[i];

        if (!cell_from_json(column, json_object_get(object, column->name), texts, cell))
            return err_set(err, "'%s' has the wrong type", column->name);
    }
    return 0;
}
