#include "core/model/properties.h"

#include "core/base/redact.h"

const struct property *properties_share(struct properties *set, struct arena *arena,
                                        struct property clean)
{
    struct property *property = text_map_get(&set->by_name, str_of(clean.name));

    if (!property) {
        property = ARENA_NEW(arena, struct property, 1);
        property->name = clean.name;
        text_map_put(&set->by_name, str_of(clean.name), property);
        VEC_PUSH(set->all, property);
    }
    property->value = clean.value;
    return property;
}

const struct property *properties_set(struct properties *set, struct intern_pool *pool,
                                      struct str name, struct str value)
{
    const struct property *known = text_map_get(&set->by_name, name);

    /* Queries repeat their settings, so most calls change nothing. */
    if (known && str_is(value, known->value))
        return known;
    name = str_of(intern(pool, name));
    return properties_share(set, &pool->arena,
                            (struct property){name.at, intern(pool, redact_property(name, value))});
}

const char *properties_get(const struct properties *set, const char *name)
{
    const struct property *property = text_map_get(&set->by_name, str_of(name));

    if (property)
        return property->value;
    return set->inherited ? properties_get(set->inherited, name) : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(struct property *const *)a)->name, (*(struct property *const *)b)->name);
}

void properties_sort(struct properties *set)
{
    VEC_SORT(set->all, compare_names);
}

void properties_release(struct properties *set)
{
    VEC_RELEASE(set->all);
    text_map_release(&set->by_name);
}
