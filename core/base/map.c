/* Open addressing with linear probing, at most three quarters full. A NULL value marks a free
 * slot. */
#include "core/base/map.h"

#include "core/base/alloc.h"
#include "core/base/hash.h"

#define FIRST_CAPACITY 16
/* Ids are used in runs, so this many consecutive ones stay side by side, and share cache misses. */
#define NEIGHBOURS 16

struct id_map_slot {
    int64_t key;
    void *value;
};

struct text_map_slot {
    const char *key;
    uint32_t len, hash;
    void *value;
};

static bool is_crowded(size_t len, size_t cap)
{
    return len >= cap - cap / 4;
}

static struct id_map_slot *id_slot(const struct id_map *map, int64_t key)
{
    uint64_t mixed = (uint64_t)key / NEIGHBOURS * UINT64_C(0x9e3779b97f4a7c15);
    size_t home = (mixed >> (__builtin_clzll(map->cap) + 1)) + (uint64_t)key % NEIGHBOURS;

    for (size_t i = home & (map->cap - 1);; i = (i + 1) & (map->cap - 1))
        if (map->slots[i].key == key || !map->slots[i].value)
            return &map->slots[i];
}

void *id_map_get(const struct id_map *map, int64_t key)
{
    return map->cap ? id_slot(map, key)->value : NULL;
}

void id_map_put(struct id_map *map, int64_t key, void *value)
{
    if (is_crowded(map->len, map->cap)) {
        struct id_map old = *map;

        map->cap = MAX(2 * old.cap, FIRST_CAPACITY);
        map->slots = xcalloc(map->cap, sizeof *map->slots);
        for (size_t i = 0; i < old.cap; i++)
            if (old.slots[i].value)
                *id_slot(map, old.slots[i].key) = old.slots[i];
        free(old.slots);
    }

    struct id_map_slot *slot = id_slot(map, key);

    map->len += !slot->value;
    *slot = (struct id_map_slot){key, value};
}

void id_map_release(struct id_map *map)
{
    free(map->slots);
    *map = (struct id_map){0};
}

static struct text_map_slot *text_slot(const struct text_map *map, struct str key, uint32_t hash)
{
    for (size_t i = hash & (map->cap - 1);; i = (i + 1) & (map->cap - 1)) {
        struct text_map_slot *slot = &map->slots[i];

        if (!slot->value ||
            (slot->hash == hash && str_equal((struct str){slot->key, slot->len}, key)))
            return slot;
    }
}

void *text_map_get(const struct text_map *map, struct str key)
{
    return map->cap ? text_slot(map, key, (uint32_t)hash_str(key))->value : NULL;
}

void text_map_put(struct text_map *map, struct str key, void *value)
{
    if (key.len > UINT32_MAX)
        alloc_fail();
    if (is_crowded(map->len, map->cap)) {
        struct text_map old = *map;

        map->cap = MAX(2 * old.cap, FIRST_CAPACITY);
        map->slots = xcalloc(map->cap, sizeof *map->slots);
        for (size_t i = 0; i < old.cap; i++) {
            const struct text_map_slot *slot = &old.slots[i];

            if (slot->value)
                *text_slot(map, (struct str){slot->key, slot->len}, slot->hash) = *slot;
        }
        free(old.slots);
    }

    uint32_t hash = (uint32_t)hash_str(key);
    struct text_map_slot *slot = text_slot(map, key, hash);

    map->len += !slot->value;
    *slot = (struct text_map_slot){key.at, (uint32_t)key.len, hash, value};
}

void text_map_release(struct text_map *map)
{
    free(map->slots);
    *map = (struct text_map){0};
}
