/* What the vector scanners share: each turns 64 bytes into bit masks, and the rest is arithmetic.
 */
#ifndef CORE_JSON_SCAN_VECTOR_H
#define CORE_JSON_SCAN_VECTOR_H

#include <stdint.h>

#include "core/json/scan.h"

extern const struct scanner avx2_scanner, sse2_scanner, neon_scanner;

#define SCAN_BLOCK 64
/* '[' and ']' differ from '{' and '}' by this bit alone. */
#define BRACKET_BIT 0x20

/* Bit i stands for byte i. */
struct block_masks {
    uint64_t quotes, backslashes, opens, closes;
};

/* The bytes that follow an odd run of backslashes. `*carry` links one block to the next. */
static inline uint64_t escaped_bytes(uint64_t backslashes, uint64_t *carry)
{
    const uint64_t odd_bits = UINT64_C(0xAAAAAAAAAAAAAAAA);
    uint64_t live = backslashes & ~*carry;
    /* The borrow runs along each run, and so flips the stripes of the runs that start on an odd
     * bit. That leaves a 1 on every backslash that escapes, and on the byte that ends its run. */
    uint64_t marks = (((live << 1) | odd_bits) - live) ^ odd_bits;
    uint64_t escaped = marks ^ (backslashes | *carry);

    *carry = (marks & backslashes) >> 63;
    return escaped;
}

/* Each bit becomes the parity of the bits up to it: 1 from an opening quote to its closing one. */
static inline uint64_t running_parity(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* Inlined into each variant, so that `classify` and the bit counts use its instructions. */
static inline __attribute__((always_inline)) const char *
vector_container_end(const char *at, const char *end, struct block_masks (*classify)(const char *))
{
    uint64_t escape_carry = 0, string_carry = 0;

    for (int64_t depth = 1; at < end; at += SCAN_BLOCK) {
        struct block_masks block = classify(at);

        if (block.backslashes | escape_carry)
            block.quotes &= ~escaped_bytes(block.backslashes, &escape_carry);

        uint64_t in_string = running_parity(block.quotes) ^ string_carry;
        uint64_t opens = block.opens & ~in_string, closes = block.closes & ~in_string;

        string_carry = -(in_string >> 63);
        for (; closes; closes &= closes - 1) {
            uint64_t before = (closes & -closes) - 1;

            if (--depth + __builtin_popcountll(opens & before) == 0) {
                at += __builtin_ctzll(closes);
                return at < end ? at + 1 : NULL;
            }
        }
        if (opens)
            depth += __builtin_popcountll(opens);
    }
    return NULL;
}

#endif
