/* SSE2, which every x86-64 has, and AVX2, which is compiled here whatever the build's flags. */
#include "core/json/scan_vector.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

static bool has_sse2(void)
{
    return true;
}

static inline uint64_t sse2_equal(__m128i bytes, char wanted)
{
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)));
}

static const char *sse2_string_stop(const char *at)
{
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i controls_as_zero = _mm_subs_epu8(bytes, _mm_set1_epi8(' ' - 1));
        uint64_t stops =
            sse2_equal(bytes, '"') | sse2_equal(bytes, '\\') | sse2_equal(controls_as_zero, 0);

        if (stops)
            return at + __builtin_ctzll(stops);
    }
}

static inline struct block_masks sse2_classify(const char *at)
{
    struct block_masks block = {0};

    for (size_t i = 0; i < SCAN_BLOCK; i += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(at + i));
        __m128i braces = _mm_or_si128(bytes, _mm_set1_epi8(BRACKET_BIT));

        block.quotes |= sse2_equal(bytes, '"') << i;
        block.backslashes |= sse2_equal(bytes, '\\') << i;
        block.opens |= sse2_equal(braces, '{') << i;
        block.closes |= sse2_equal(braces, '}') << i;
    }
    return block;
}

static const char *sse2_container_end(const char *at, const char *end)
{
    return vector_container_end(at, end, sse2_classify);
}

const struct scanner sse2_scanner = {"sse2", has_sse2, sse2_string_stop, sse2_container_end};

static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("popcnt");
}

AVX2 static inline __m256i avx2_equal(__m256i bytes, char wanted)
{
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted));
}

AVX2 static const char *avx2_string_stop(const char *at)
{
    for (;; at += sizeof(__m256i)) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
        __m256i controls = avx2_equal(_mm256_subs_epu8(bytes, _mm256_set1_epi8(' ' - 1)), 0);
        __m256i marks = _mm256_or_si256(avx2_equal(bytes, '"'), avx2_equal(bytes, '\\'));
        unsigned stops = (unsigned)_mm256_movemask_epi8(_mm256_or_si256(marks, controls));

        if (stops)
            return at + __builtin_ctz(stops);
    }
}

AVX2 static inline uint64_t avx2_mask(__m256i low, __m256i high, char wanted)
{
    return (uint32_t)_mm256_movemask_epi8(avx2_equal(low, wanted)) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(avx2_equal(high, wanted)) << 32;
}

AVX2 static inline struct block_masks avx2_classify(const char *at)
{
    __m256i low = _mm256_loadu_si256((const __m256i *)at);
    __m256i high = _mm256_loadu_si256((const __m256i *)at + 1);
    __m256i low_braces = _mm256_or_si256(low, _mm256_set1_epi8(BRACKET_BIT));
    __m256i high_braces = _mm256_or_si256(high, _mm256_set1_epi8(BRACKET_BIT));

    return (struct block_masks){avx2_mask(low, high, '"'), avx2_mask(low, high, '\\'),
                                avx2_mask(low_braces, high_braces, '{'),
                                avx2_mask(low_braces, high_braces, '}')};
}

AVX2 static const char *avx2_container_end(const char *at, const char *end)
{
    return vector_container_end(at, end, avx2_classify);
}

const struct scanner avx2_scanner = {"avx2", has_avx2, avx2_string_stop, avx2_container_end};
#endif
