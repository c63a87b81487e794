/* NEON, which every arm64 has. */
#include "core/json/scan_vector.h"

#if defined(__aarch64__) && defined(__AARCH64EL__)
#include <arm_neon.h>

static bool has_neon(void)
{
    return true;
}

static const char *neon_string_stop(const char *at)
{
    for (;; at += sizeof(uint8x16_t)) {
        uint8x16_t bytes = vld1q_u8((const uint8_t *)at);
        uint8x16_t marks =
            vorrq_u8(vceqq_u8(bytes, vdupq_n_u8('"')), vceqq_u8(bytes, vdupq_n_u8('\\')));
        uint8x16_t stops = vorrq_u8(marks, vcltq_u8(bytes, vdupq_n_u8(' ')));
        /* NEON has no byte mask; narrowing leaves four bits for each byte. */
        uint8x8_t narrowed = vshrn_n_u16(vreinterpretq_u16_u8(stops), 4);
        uint64_t nibbles = vget_lane_u64(vreinterpret_u64_u8(narrowed), 0);

        if (nibbles)
            return at + __builtin_ctzll(nibbles) / 4;
    }
}

static inline uint64_t neon_mask(const uint8_t *at, uint8_t set_bits, uint8_t wanted)
{
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t parts[4];

    for (size_t i = 0; i < 4; i++) {
        uint8x16_t bytes = vorrq_u8(vld1q_u8(at + i * sizeof weights), vdupq_n_u8(set_bits));

        parts[i] = vandq_u8(vceqq_u8(bytes, vdupq_n_u8(wanted)), weights);
    }

    uint8x16_t sums = vpaddq_u8(vpaddq_u8(parts[0], parts[1]), vpaddq_u8(parts[2], parts[3]));

    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

static inline struct block_masks neon_classify(const char *at)
{
    const uint8_t *bytes = (const uint8_t *)at;

    return (struct block_masks){neon_mask(bytes, 0, '"'), neon_mask(bytes, 0, '\\'),
                                neon_mask(bytes, BRACKET_BIT, '{'),
                                neon_mask(bytes, BRACKET_BIT, '}')};
}

static const char *neon_container_end(const char *at, const char *end)
{
    return vector_container_end(at, end, neon_classify);
}

const struct scanner neon_scanner = {"neon", has_neon, neon_string_stop, neon_container_end};
#endif
