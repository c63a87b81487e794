/* A set of named settings. Secret values are redacted as they are set. */
#ifndef CORE_MODEL_PROPERTIES_H
#define CORE_MODEL_PROPERTIES_H

#include "core/base/intern.h"

struct property {
    const char *name, *value;
};

/* Zeroed means empty. */
struct properties {
    VEC(struct property *) all; /* by name, after properties_sort */
    struct text_map by_name;
    const struct properties *inherited; /* or NULL: where properties_get looks next */
};

/* Adds or replaces. The texts are copied into `pool`, which must outlive the set. */
const struct property *properties_set(struct properties *set, struct intern_pool *pool,
                                      struct str name, struct str value);
/* The same for texts that have been cleaned already, and that outlive the set. */
const struct property *properties_share(struct properties *set, struct arena *arena,
                                        struct property clean);
/* NULL if it is not set. */
const char *properties_get(const struct properties *set, const char *name);
void properties_sort(struct properties *set);
void properties_release(struct properties *set);

#endif
