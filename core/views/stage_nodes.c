#include "core/views/stage_nodes.h"

#include "core/base/buf.h"
#include "core/base/hash.h"

struct placement {
    int64_t stage_id;
    size_t listed_at;
};

typedef VEC(struct placement) placement_list;

static int compare_placements(const void *a, const void *b)
{
    const struct placement *left = a, *right = b;

    return left->stage_id != right->stage_id ? COMPARE(left->stage_id, right->stage_id)
                                             : COMPARE(left->listed_at, right->listed_at);
}

static int64_t key_of(int64_t sql_id, int64_t stage_id)
{
    return (int64_t)hash_combine((uint64_t)sql_id, (uint64_t)stage_id);
}

static void place_nodes(const struct plan *plan, placement_list *placements)
{
    placements->len = 0;
    for (size_t at = 0; at < plan->nnodes; at++) {
        const struct plan_node *node = &plan->nodes[plan->listing[at]];

        for (size_t i = 0; i < node->nstages; i++)
            VEC_PUSH(*placements, (struct placement){node->stage_ids[i], at});
    }
    VEC_SORT(*placements, compare_placements);
}

void stage_nodes_init(struct stage_nodes *nodes, const struct app *app)
{
    placement_list placements = {0};
    struct buf text = {0};

    *nodes = (struct stage_nodes){0};
    VEC_EACH (query, app->queries) {
        const struct plan *plan = &(*query)->plan;

        place_nodes(plan, &placements);
        for (size_t i = 0; i < placements.len; i++) {
            const struct placement *place = &placements.items[i];
            int32_t id = plan->listing[place->listed_at];

            buf_add_text(&text, plan->nodes[id].name);
            buf_add_char(&text, '(');
            buf_add_int(&text, id);
            buf_add_char(&text, ')');
            if (i + 1 < placements.len && place[1].stage_id == place->stage_id) {
                buf_add_char(&text, ',');
            } else {
                id_map_put(&nodes->texts, key_of((*query)->id, place->stage_id),
                           arena_text(&nodes->arena, buf_str(&text)));
                buf_reset(&text);
            }
        }
    }
    VEC_RELEASE(placements);
    buf_release(&text);
}

const char *stage_nodes_text(const struct stage_nodes *nodes, int64_t sql_id, int64_t stage_id)
{
    return text_or(id_map_get(&nodes->texts, key_of(sql_id, stage_id)), "");
}

void stage_nodes_release(struct stage_nodes *nodes)
{
    id_map_release(&nodes->texts);
    arena_release(&nodes->arena);
}
