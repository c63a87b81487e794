#include "core/folder/load_facts.h"

#include "core/table/reader.h"

/* A row that was read lasts only for its visit, so its texts move into the facts. */
static void keep_row(struct facts *facts, const struct table_def *table, void *kept,
                     const void *row)
{
    char *cell = memcpy(kept, row, table->row_size);

    for (size_t i = 0; i < table->ncolumns; cell += cell_size(&table->columns[i++])) {
        const char **text = (const char **)cell;

        if (table->columns[i].type == COLUMN_TEXT)
            *text = intern(&facts->texts, str_of(*text));
    }
}

#define DEFINE_KEEPER(list) \
    static int keep_##list(void *context, const void *row, struct err *err) \
    { \
        struct facts *facts = context; \
\
        (void)err; \
        keep_row(facts, &list##_table, VEC_ADD(facts->list), row); \
        return 0; \
    }

DEFINE_KEEPER(queries)
DEFINE_KEEPER(stages)
DEFINE_KEEPER(operators)
DEFINE_KEEPER(hosts)

int facts_load_queries(struct facts *facts, const struct app_folder *folder, struct err *err)
{
    facts->app = summary_app(&folder->summary);
    return table_read(&queries_table, folder->path, folder->summary.raw_csv == 1, keep_queries,
                      facts, err);
}

int facts_load(struct facts *facts, const struct app_folder *folder, struct err *err)
{
    bool raw = folder->summary.raw_csv == 1;

    if (facts_load_queries(facts, folder, err) < 0 ||
        table_read(&stages_table, folder->path, raw, keep_stages, facts, err) < 0 ||
        table_read(&operators_table, folder->path, raw, keep_operators, facts, err) < 0)
        return -1;
    return table_read(&hosts_table, folder->path, raw, keep_hosts, facts, err);
}
