/* The program's one hash function, XXH3. Its values are the same on every machine and in every
 * release, so they may be stored (plan shapes, fingerprints) and may assign shards. */
#ifndef CORE_BASE_HASH_H
#define CORE_BASE_HASH_H

#include "core/base/str.h"

uint64_t hash_str(struct str slice);
/* Folds `value` into `hash`; the order of folding matters. */
uint64_t hash_combine(uint64_t hash, uint64_t value);

#endif
