/* large_broadcast: a broadcast that holds its query up, or that failed it. */
#include <math.h>

#include "core/advice/findings/advise.h"
#include "core/advice/findings/plan_rules.h"

struct broadcast {
    const struct operator_fact *node;
    const struct scan_fact *table; /* or NULL */
    int64_t bytes, time_ms;
    bool feeds_nested_loop;
};

/* Spark compares the threshold with its estimate, and a hint overrides both. */
static void advise_shuffle_join(const struct inquiry *inquiry, struct buf *advice)
{
    if (broadcast_threshold(&inquiry->site) < 0) {
        buf_add_text(advice, "Remove the broadcast() or BROADCAST hint from this join, since ");
        name_setting(advice, inquiry, BROADCAST_THRESHOLD);
        buf_add_text(advice, " lets Spark choose no broadcast by itself.");
        return;
    }
    buf_add_text(advice, "Let this join shuffle: remove its broadcast() hint if it has one, or "
                         "give it a MERGE hint. Or ");
    lower_setting(advice, inquiry, BROADCAST_THRESHOLD);
    buf_add_text(advice, ", which -1 turns off.");
}

static void explain_broadcast(const struct inquiry *inquiry, const struct suspect *suspect,
                              struct wording *out)
{
    const struct broadcast *found = suspect->subject;

    name_node(&out->evidence, found->node);
    buf_printf(&out->evidence, " sent %s", human_bytes(found->bytes).text);
    if (found->node->rows_out > 0)
        buf_printf(&out->evidence, " (%s rows)", human_count(found->node->rows_out).text);
    if (found->table)
        buf_printf(&out->evidence, " from %s", table_of(found->table));
    buf_add_text(&out->evidence, " through the driver to every executor");
    if (found->time_ms > 0)
        buf_printf(&out->evidence, ", which took %s", human_duration(found->time_ms).text);
    buf_add_char(&out->evidence, '.');
    if (found->feeds_nested_loop)
        buf_add_text(&out->advice, "The join has no key to shuffle by. Give it an equality, or "
                                   "broadcast fewer rows and columns.");
    else
        advise_shuffle_join(inquiry, &out->advice);
}

static const struct rule broadcast_rule = {"large_broadcast", explain_broadcast, COST_OF_WORK,
                                           .leaves_cores_idle = true};

static double figure(const struct inquiry *inquiry, const struct plan_view *view, int32_t id,
                     const char *const *names)
{
    return amount(node_metric(inquiry->app, view->query, &view->query->plan.nodes[id], names));
}

/* Collecting includes the stage that computes the rows, which any join would need. */
void search_broadcast(struct inquiry *inquiry, const struct plan_view *view, int32_t id)
{
    const struct plan_node *node = &view->query->plan.nodes[id];
    int32_t input = input_of(view, id, LEFT);
    const struct stage_fact *stage =
        input == NO_NODE ? NULL : costliest_stage_of(inquiry->facts, &view->operators[input]);
    double bytes = figure(inquiry, view, id, NAMES("data size", "data size (bytes)"));
    double collect_ms = figure(inquiry, view, id, NAMES("time to collect", "time to collect (ms)"));
    double sending_ms =
        figure(inquiry, view, id, NAMES("time to build", "time to build (ms)")) +
        figure(inquiry, view, id, NAMES("time to broadcast", "time to broadcast (ms)"));

    if (bytes < BROADCAST_LARGE_BYTES && sending_ms < BROADCAST_SLOW_MS)
        return;

    double wall_ms = sending_ms + (stage ? fmax(collect_ms - amount(stage->duration_ms), 0) : 0);
    double slots = amount(stage ? stage->slots : inquiry->facts->app.peak_cores);
    double idle_ms = slots * amount(view->fact->duration_ms) - amount(view->fact->task_time_ms);
    struct broadcast found = {
        .node = &view->operators[id],
        .table = scan_below(inquiry, view, id),
        .bytes = number_round(bytes),
        .time_ms = number_round(collect_ms + sending_ms),
        .feeds_nested_loop = node->parent != NO_NODE &&
                             text_contains(view->operators[node->parent].name, "NestedLoop"),
    };
    struct suspect *suspect =
        suspect_add(inquiry, &broadcast_rule, NULL,
                    (struct symptom){true, number_round(wall_ms),
                                     number_round(fmin(wall_ms * slots, fmax(idle_ms, 0)))});

    suspect->sql_id = view->query->id;
    suspect->subject = arena_copy(&inquiry->findings->texts, &found, sizeof found);
}
