/* VEC_EACH for a const owner. This file goes when core/base/alloc.h has the same definition. */
#include "core/base/alloc.h"
#undef VEC_EACH
#define VEC_EACH(item, vec) \
    for (__typeof__(&*(vec).items) item = (vec).items; item && item < (vec).items + (vec).len; \
         item++)
