/* Hash maps to pointers, keyed by integer or by text. Zeroed means empty; nothing is ever removed.
 * They have no iteration on purpose: output must not depend on hash order, so keep a VEC too. */
#ifndef CORE_BASE_MAP_H
#define CORE_BASE_MAP_H

#include "core/base/str.h"

struct id_map {
    struct id_map_slot *slots;
    size_t len, cap;
};

/* NULL if the key is not there. */
void *id_map_get(const struct id_map *map, int64_t key);
/* Adds or replaces. `value` must not be NULL. */
void id_map_put(struct id_map *map, int64_t key, void *value);
void id_map_release(struct id_map *map);

struct text_map {
    struct text_map_slot *slots;
    size_t len, cap;
};

void *text_map_get(const struct text_map *map, struct str key);
/* Adds or replaces. The key's bytes are borrowed for the map's life; `value` must not be NULL. */
void text_map_put(struct text_map *map, struct str key, void *value);
void text_map_release(struct text_map *map);

#endif
