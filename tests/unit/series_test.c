#include "core/base/number.h"
#include "core/model/series.h"
#include "tests/unit/unit.h"

static int compare_values(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t floor_of_mean(int64_t a, int64_t b)
{
    return (a >> 1) + (b >> 1) + (a & b & 1);
}

/* Each round has its own spread: from one value throughout, to all 64 bits. */
TEST_ROUNDS(packed_values_come_back_and_give_the_sorted_median, 16)
{
    uint64_t seed = (uint64_t)row;

    for (size_t count = 1; count < 6000; count += 1 + count / 3) {
        struct arena arena = {0};
        struct series series = {0};
        value_list given = {0}, unpacked = {0};

        for (size_t i = 0; i < count; i++) {
            int64_t value =
                row ? (int64_t)unit_random(&seed) / (INT64_MAX >> (row * row / 4 + 6) % 63) : 7;

            VEC_PUSH(given, row % 4 == 3 && i < count / 2 ? 0 : value);
            series_add(&series, &arena, given.items[i]);
        }
        series_unpack(&series, &unpacked);
        ck_assert_uint_eq(unpacked.len, count);
        ck_assert_mem_eq(unpacked.items, given.items, count * sizeof *given.items);

        struct stats stats = stats_of(unpacked.items, count);
        size_t rank = unit_random(&seed) % count;

        VEC_SORT(given, compare_values);
        ck_assert_int_eq(stats.min, given.items[0]);
        ck_assert_int_eq(stats.max, given.items[count - 1]);
        ck_assert_int_eq(stats.median,
                         floor_of_mean(given.items[(count - 1) / 2], given.items[count / 2]));
        ck_assert_int_eq(select_rank(unpacked.items, count, rank), given.items[rank]);
        VEC_RELEASE(given);
        VEC_RELEASE(unpacked);
        arena_release(&arena);
    }
}

TEST(extremes_neither_wrap_nor_pass_unnoticed)
{
    int64_t values[] = {INT64_MAX, INT64_MAX - 2};
    struct stats stats = stats_of(values, ARRAY_LEN(values));

    ck_assert_int_eq(stats.median, INT64_MAX - 1);
    ck_assert_int_eq(stats.total, INT64_MAX);
    ck_assert(number_take_overflow());
    ck_assert(!number_take_overflow());
}
