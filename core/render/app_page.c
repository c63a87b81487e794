/* An application's index.html. A table that is too long for a page keeps its weightiest rows. */
#include "core/advice/findings/findings.h"
#include "core/base/utf8.h"
#include "core/render/assets.h"
#include "core/render/operators.h"
#include "core/render/page.h"
#include "core/render/render.h"
#include "core/render/shortlist.h"
#include "core/render/timeline.h"
#include "core/views/views.h"

#define MAX_FINDINGS 100
#define MAX_QUERIES 500
#define MAX_STAGES 1000
#define MAX_PLAN_NODES 10000
#define MAX_HOSTS 500
#define MAX_SETTINGS 2000
#define NODE_TEXT_CHARACTERS 300

/* clang-format off */
#define PLAN_NODE_COLUMNS(X) \
    OPERATOR_FACT_COLUMNS(X) \
    X(TEXT, description, "description", "text", "The operator with its arguments")
/* clang-format on */

TABLE_ROW(plan_node_row, PLAN_NODE_COLUMNS);
TABLE_DEFINE(plan_nodes_table, plan_node_row, PLAN_NODE_COLUMNS, .name = "plan_nodes");

struct app_page {
    struct page page;
    const struct profile *profile;
    struct id_map cited_queries, cited_stages; /* by a finding on the page */
};

static void add_findings(struct app_page *to)
{
    const struct findings *findings = to->profile->findings;

    page_begin_table(&to->page, &findings_table);
    for (size_t i = 0; i < MIN(findings->all.len, MAX_FINDINGS); i++) {
        struct finding *finding = &findings->all.items[i];

        page_add_row(&to->page, finding);
        id_map_put(&to->cited_queries, finding->sql_id, finding);
        id_map_put(&to->cited_stages, finding->stage_id, finding);
    }
    page_end_table(&to->page, findings->all.len);
}

/* What a finding cites comes first, then what failed, then the longest. */
static int64_t work_weight(bool cited, const char *status, int64_t duration_ms, int64_t task_ms)
{
    return shortlist_weight(cited ? 2 : text_equal(status, FACT_FAILED),
                            value_or(duration_ms, task_ms));
}

static int64_t query_weight(const struct app_page *to, const void *row)
{
    const struct query_fact *query = row;

    return work_weight(id_map_get(&to->cited_queries, query->id), query->status, query->duration_ms,
                       query->task_time_ms);
}

static int64_t stage_weight(const struct app_page *to, const void *row)
{
    const struct stage_fact *stage = row;

    return work_weight(id_map_get(&to->cited_stages, stage->id), stage->status, stage->duration_ms,
                       stage->task_time_ms);
}

static int64_t host_weight(const struct app_page *to, const void *row)
{
    const struct host_fact *host = row;

    (void)to;
    return shortlist_weight(host->failed_tasks > 0, host->task_time_ms);
}

static void add_table(struct app_page *to, const struct table_def *table, const void *rows,
                      size_t nrows, int64_t (*weigh)(const struct app_page *, const void *),
                      size_t limit)
{
    struct shortlist list = {0};

    for (size_t i = 0; i < nrows; i++)
        shortlist_offer(&list, weigh(to, (const char *)rows + i * table->row_size));
    shortlist_close(&list, limit);
    page_begin_table(&to->page, table);
    for (size_t i = 0; i < nrows; i++) {
        const void *row = (const char *)rows + i * table->row_size;

        if (shortlist_takes(&list, weigh(to, row)))
            page_add_row(&to->page, row);
    }
    page_end_table(&to->page, nrows);
}

/* The weightiest queries whose plans fit MAX_PLAN_NODES together; at least one. */
static struct shortlist choose_plans(const struct app_page *to)
{
    const struct facts *facts = to->profile->facts;

    for (size_t limit = MAX_QUERIES;; limit /= 2) {
        struct shortlist list = {0};
        size_t nnodes = 0;

        VEC_EACH (query, facts->queries)
            shortlist_offer(&list, query_weight(to, query));
        shortlist_close(&list, limit);

        struct shortlist trial = list;

        VEC_EACH (query, facts->queries)
            if (shortlist_takes(&trial, query_weight(to, query)))
                nnodes += app_find_query(to->profile->app, query->id)->plan.nnodes;
        if (nnodes <= MAX_PLAN_NODES || limit == 1)
            return list;
    }
}

static void add_plans(struct app_page *to)
{
    const struct facts *facts = to->profile->facts;
    struct shortlist list = choose_plans(to);
    struct buf text = {0};

    page_begin_table(&to->page, &plan_nodes_table);
    VEC_EACH (query, facts->queries) {
        if (!shortlist_takes(&list, query_weight(to, query)))
            continue;

        const struct plan *plan = &app_find_query(to->profile->app, query->id)->plan;
        size_t count;
        const struct operator_fact *operators = operators_of(facts, query->id, &count);

        for (size_t i = 0; i < MIN(count, MAX_PLAN_NODES); i++) {
            struct str whole = str_of(plan->nodes[operators[i].node_id].description);
            struct str head = utf8_prefix(whole, NODE_TEXT_CHARACTERS);
            struct plan_node_row row;

            buf_reset(&text);
            buf_add_str(&text, head);
            buf_add_text(&text, head.len < whole.len ? "…" : "");
            memcpy(&row, &operators[i], sizeof operators[i]);
            row.description = buf_text(&text);
            page_add_row(&to->page, &row);
        }
    }
    page_end_table(&to->page, facts->operators.len);
    buf_release(&text);
}

static void add_settings(struct app_page *to)
{
    const struct properties *settings = &to->profile->app->listed_properties;

    /* A property is laid out as a row of this table: its name, then its value. */
    page_begin_table(&to->page, spark_properties_view.table);
    for (size_t i = 0; i < MIN(settings->all.len, MAX_SETTINGS); i++)
        page_add_row(&to->page, settings->all.items[i]);
    page_end_table(&to->page, settings->all.len);
}

int app_page_write(const struct profile *profile, const char *staged_folder, struct err *err)
{
    static const struct page_template template = {asset_app_html, asset_app_js};
    const struct facts *facts = profile->facts;
    struct app_page to = {.profile = profile};

    page_open(&to.page, &template, facts->app.name, staged_folder, OUTFILE_STAGED);
    page_begin_table(&to.page, &app_fact_table);
    page_add_row(&to.page, &facts->app);
    page_end_table(&to.page, 1);
    add_findings(&to);
    add_table(&to, &queries_table, facts->queries.items, facts->queries.len, query_weight,
              MAX_QUERIES);
    add_table(&to, &stages_table, facts->stages.items, facts->stages.len, stage_weight, MAX_STAGES);
    add_table(&to, &hosts_table, facts->hosts.items, facts->hosts.len, host_weight, MAX_HOSTS);
    add_plans(&to);
    add_settings(&to);
    buf_add_text(&to.page.file.buf, "<template id=\"drawing\">");
    timeline_draw(&to.page.file.buf, profile, TIMELINE_IN_PAGE);
    buf_add_text(&to.page.file.buf, "</template>\n");
    id_map_release(&to.cited_queries);
    id_map_release(&to.cited_stages);
    return page_commit(&to.page, err);
}
