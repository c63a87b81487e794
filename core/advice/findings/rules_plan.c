/* row_explosion and python_udf, and the walk that offers each operator to the rules. */
#include <math.h>

#include "core/advice/findings/advise.h"
#include "core/advice/findings/plan_rules.h"
#include "core/facts/plan_words.h"

enum { PYTHON_MS };

static void explain_explosion(const struct inquiry *inquiry, const struct suspect *suspect,
                              struct wording *out)
{
    const struct operator_fact *node = suspect->subject;

    (void)inquiry;
    name_node(&out->evidence, node);
    buf_printf(&out->evidence, " put out %s rows from %s, %.1f times as many.",
               human_count(node->rows_out).text, human_count(node->rows_in).text,
               amount(node->rows_out) / amount(node->rows_in));
    if (text_contains(node->name, "Generate"))
        buf_add_text(&out->advice,
                     "Filter the rows and drop columns before exploding them, or work "
                     "on the array itself with its functions.");
    else if (text_contains(node->name, "Cartesian") || text_contains(node->name, "NestedLoop"))
        buf_add_text(&out->advice, "The join has no equality in its condition, so it tries every "
                                   "pair of rows. Give it a key, or a bucket for a range.");
    else
        buf_add_text(&out->advice, "The join key repeats on both sides. Join on the whole key, "
                                   "remove duplicates first, or do the more selective joins and "
                                   "filters before this one.");
}

static void explain_python(const struct inquiry *inquiry, const struct suspect *suspect,
                           struct wording *out)
{
    const struct operator_fact *node = suspect->subject;
    struct str calls =
        words_until(words_after(str_of(node_of(inquiry, node)->description), "["), "], [");
    int64_t rows = MAX(node->rows_in, node->rows_out);

    name_stage(&out->evidence, inquiry, suspect->stage);
    buf_printf(&out->evidence, " spent about %s of its %s of task time in Python",
               human_duration(suspect->figures[PYTHON_MS]).text,
               human_duration(suspect->stage->task_time_ms).text);
    if (rows > 0)
        buf_printf(&out->evidence, ", on %s rows one by one", human_count(rows).text);
    buf_add_char(&out->evidence, '.');
    buf_add_text(&out->advice, "Write ");
    quote_plan(&out->advice, words_or(calls, STR("the Python function")));
    buf_add_text(&out->advice, " with Spark's built-in functions");
    if (release_since(inquiry, 2, 3))
        buf_add_text(&out->advice, ", or as a pandas_udf, which takes many rows at once");
    buf_add_char(&out->advice, '.');
    if (can_turn_on(inquiry, ARROW_UDF)) {
        buf_add_text(&out->advice, " Without a change to the code, ");
        turn_on_settings(&out->advice, inquiry, NAMES(ARROW_UDF));
        buf_add_text(&out->advice, " to move the rows faster.");
    }
}

static const struct rule explosion_rule = {"row_explosion", explain_explosion, COST_OF_WORK,
                                           .at_any_cost = false};
static const struct rule python_rule = {"python_udf", explain_python, COST_OF_WORK,
                                        .at_any_cost = false};

static void search_explosion(struct inquiry *inquiry, const struct operator_fact *node)
{
    const struct stage_fact *stage;
    struct symptom explosion = detect_row_explosion(inquiry->facts, node, &stage);

    /* A cached plan shows its rows again in each query that reads the cache. */
    if (!explosion.found || (!stage && node->stage_ids))
        return;

    struct suspect *suspect = suspect_add(inquiry, &explosion_rule, stage, explosion);

    suspect->sql_id = node->sql_id;
    suspect->subject = node;
}

/* Python runs in a process of its own, so its time is what the task spent off the JVM's CPU, and
 * not waiting for anything else that it reports. */
static double python_time_ms(const struct inquiry *inquiry, const struct stage_fact *stage)
{
    const int64_t *sum = attempt_of(inquiry, stage)->totals.sum;
    const struct scan_fact *scan = stage_scan(inquiry, stage);

    return amount(stage->run_time_ms) - amount(stage->gc_time_ms) -
           amount(sum[TASK_FETCH_WAIT_MS]) -
           fmax(amount(stage->cpu_time_ms),
                amount(scan ? scan->time_ms : 0) +
                    amount(sum[TASK_SHUFFLE_WRITE_TIME_NS]) / NS_PER_MS);
}

/* `judged` holds the stages that another Python operator has led to. */
static void search_python(struct inquiry *inquiry, const struct plan_view *view, int32_t id,
                          struct id_map *judged)
{
    const struct operator_fact *node = &view->operators[id];
    const struct stage_fact *stage = stage_of_node(inquiry, view, id);
    int64_t rows = MAX(node->rows_in, node->rows_out);

    if (!stage || stage->task_time_ms < PYTHON_FLOOR_MS || id_map_get(judged, stage->id) ||
        (rows != NO_VALUE && rows < PYTHON_FLOOR_ROWS))
        return;
    id_map_put(judged, stage->id, inquiry);

    struct symptom cost = share_of_stage(stage, python_time_ms(inquiry, stage));

    if (cost.slot_ms < PYTHON_FLOOR_MS ||
        100 * amount(cost.slot_ms) < PYTHON_STAGE_PERCENT * amount(stage->task_time_ms))
        return;

    struct suspect *suspect = suspect_add(inquiry, &python_rule, stage, cost);

    suspect->subject = node;
    suspect->figures[PYTHON_MS] = cost.slot_ms;
}

static void search_node(struct inquiry *inquiry, const struct plan_view *view, int32_t id,
                        struct id_map *python_stages)
{
    const char *name = view->operators[id].name;

    search_explosion(inquiry, &view->operators[id]);
    if (text_starts_with(name, "Execute") || text_contains(name, "Write"))
        search_write(inquiry, view->query, &view->operators[id]);
    else if (text_contains(name, "BroadcastExchange"))
        search_broadcast(inquiry, view, id);
    else if (text_contains(name, "NestedLoopJoin") || text_contains(name, "CartesianProduct"))
        search_nested_loop(inquiry, view, id);
    else if (text_contains(name, "SortMergeJoin") ||
             (text_contains(name, "Shuffled") && text_contains(name, "Join")))
        search_shuffle_join(inquiry, view, id);
    else if (text_starts_with(name, "BatchEvalPython"))
        search_python(inquiry, view, id, python_stages);
}

void search_plans(struct inquiry *inquiry)
{
    const struct operator_fact *operators = inquiry->facts->operators.items;
    struct id_map python_stages = {0};
    struct plan_view view = {0};

    for (size_t i = 0; i < inquiry->app->queries.len; i++) {
        if (!inquiry->app->queries.items[i]->plan.nnodes)
            continue;
        plan_view_open(&view, inquiry, i, operators);
        for (size_t id = 0; id < view.inputs.len; id++)
            search_node(inquiry, &view, (int32_t)id, &python_stages);
        operators += view.inputs.len;
    }
    VEC_RELEASE(view.inputs);
    id_map_release(&python_stages);
}
