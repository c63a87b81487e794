/* A weak stand-in, so that core/model/settings.c links until the property sets are built. */
#include "core/model/properties.h"

__attribute__((weak)) const char *properties_get(const struct properties *set, const char *name)
{
    const struct property *property = text_map_get(&set->by_name, str_of(name));

    return property ? property->value : NULL;
}
