#include "core/base/hash.h"

#include <endian.h>

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t hash_str(struct str slice)
{
    return XXH3_64bits(slice.at, slice.len);
}

uint64_t hash_combine(uint64_t hash, uint64_t value)
{
    uint64_t bytes = htole64(value);

    return XXH3_64bits_withSeed(&bytes, sizeof bytes, hash);
}
