/* diff/index.html. Every pair of applications is on it; of the other tables, the weightiest rows.
 */
#include "core/base/file.h"
#include "core/fleet/diff/diff.h"
#include "core/fleet/diff/tables.h"
#include "core/render/assets.h"
#include "core/render/page.h"
#include "core/render/shortlist.h"
#include "core/table/reader.h"
#include "scheduler/merge/site.h"

#define MAX_DETAIL_ROWS 4000

struct diff_page {
    struct page page;
    struct arena arena;
    struct text_map app_weights; /* by the new run's id */
    /* Of the table that is being added: */
    int64_t (*weigh)(struct diff_page *to, const void *row);
    struct shortlist list;
};

/* Regressions first, then any other change, each by its size. */
static int64_t delta_weight(const char *verdict, int64_t delta_ms)
{
    int tier = text_equal(verdict, "slower") ? 2 : !text_equal(verdict, "same");

    return shortlist_weight(tier, llabs(value_or(delta_ms, 0)));
}

/* Also notes the weight, for the pair's settings. */
static int64_t app_weight(struct diff_page *to, const void *row)
{
    const struct app_delta *app = row;
    int64_t weight = delta_weight(app->verdict, app->delta_ms);
    struct str id = str_of(app->new_app_id);

    if (id.at && !text_map_get(&to->app_weights, id))
        text_map_put(&to->app_weights, str_of(arena_text(&to->arena, id)),
                     arena_copy(&to->arena, &weight, sizeof weight));
    return weight;
}

static int64_t setting_weight(struct diff_page *to, const void *row)
{
    const struct config_change *change = row;
    const int64_t *weight = text_map_get(&to->app_weights, str_of(text_or(change->new_app_id, "")));

    return weight ? *weight : 0;
}

#define DEFINE_WEIGHT(row_type) \
    static int64_t row_type##_weight(struct diff_page *to, const void *row) \
    { \
        const struct row_type *delta = row; \
        (void)to; \
        return delta_weight(delta->verdict, delta->delta_ms); \
    }

DEFINE_WEIGHT(sql_delta)
DEFINE_WEIGHT(stage_delta)
DEFINE_WEIGHT(operator_delta)

static int offer_row(void *context, const void *row, struct err *err)
{
    struct diff_page *to = context;

    (void)err;
    shortlist_offer(&to->list, to->weigh(to, row));
    return 0;
}

static int copy_row(void *context, const void *row, struct err *err)
{
    struct diff_page *to = context;

    (void)err;
    if (shortlist_takes(&to->list, to->weigh(to, row)))
        page_add_row(&to->page, row);
    return 0;
}

static int add_tables(struct diff_page *to, const char *directory, bool raw_csv, struct err *err)
{
    static const struct {
        const struct table_def *table;
        int64_t (*weigh)(struct diff_page *to, const void *row);
        size_t limit;
    } parts[] = {
        {&app_deltas_table, app_weight, SIZE_MAX},
        {&sql_deltas_table, sql_delta_weight, MAX_DETAIL_ROWS},
        {&stage_deltas_table, stage_delta_weight, MAX_DETAIL_ROWS},
        {&operator_deltas_table, operator_delta_weight, MAX_DETAIL_ROWS},
        {&config_changes_table, setting_weight, MAX_DETAIL_ROWS},
    };

    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        to->weigh = parts[i].weigh;
        to->list = (struct shortlist){0};

        int rc = table_read(parts[i].table, directory, raw_csv, offer_row, to, err);

        shortlist_close(&to->list, parts[i].limit);
        page_begin_table(&to->page, parts[i].table);
        if (rc < 0 || table_read(parts[i].table, directory, raw_csv, copy_row, to, err) < 0)
            return -1;
        page_end_table(&to->page, to->list.offered);
    }
    return 0;
}

int site_write_diff(const char *profile_directory, bool raw_csv, struct err *err)
{
    static const struct page_template template = {asset_diff_html, asset_diff_js};
    char *directory = path_join(profile_directory, DIFF_DIRECTORY);
    struct diff_page to = {0};

    page_open(&to.page, &template, "What changed", directory, OUTFILE_ATOMIC);

    int rc = add_tables(&to, directory, raw_csv, err) < 0 ? -1 : page_commit(&to.page, err);

    outfile_abandon(&to.page.file);
    text_map_release(&to.app_weights);
    arena_release(&to.arena);
    free(directory);
    return rc;
}
