#include "core/base/file.h"
#include "scheduler/merge/combine/pivot.h"
#include "tests/unit/unit.h"

#define NROWS 12
#define MAX_COLUMNS 40

struct grid {
    size_t ncolumns;
    struct buf cells[NROWS][MAX_COLUMNS]; /* empty: no cell */
};

/* In their sorted order, which is that of the text without its quotes. */
static const char *const names[NROWS] = {
    "\"\"",    "\"a\"",     "\"a b\"", "\"a!\"", "\"a,b\"", "\"a.b\"",
    "\"a.c\"", "\"a.c.d\"", "\"b\"",   "\"b0\"", "\"z\"",   "\"\xC3\xA9\"",
};

static void fill_randomly(struct grid *grid, uint64_t *seed)
{
    grid->ncolumns = 1 + unit_random(seed) % MAX_COLUMNS;
    for (size_t row = 0; row < NROWS; row++) {
        uint64_t sparseness = 1 + unit_random(seed) % 20;

        for (size_t column = 0; column < grid->ncolumns; column++)
            if (unit_random(seed) % sparseness == 0)
                buf_printf(&grid->cells[row][column], "\"%0*zu\"", (int)(unit_random(seed) % 300),
                           row * MAX_COLUMNS + column);
    }
}

/* Gives the rows out of order, and each cell a second time with a value that must be dropped. */
static void give_cells(struct grid *grid, struct pivot *pivot, __typeof__(pivot_place) *give)
{
    for (size_t column = 0; column < grid->ncolumns; column++)
        for (size_t i = 0; i < NROWS; i++) {
            size_t row = (i * 5 + column) % NROWS;
            struct str value = buf_str(&grid->cells[row][column]);

            if (!value.len)
                continue;
            ck_assert(give(pivot, column + 1, str_of(names[row]), value));
            ck_assert(!give(pivot, column + 1, str_of(names[row]), STR("\"again\"")));
            ck_assert_uint_le(pivot->pending_bytes, pivot->band_bytes);
        }
}

static void take_expected(struct grid *grid, struct buf *want)
{
    buf_add_text(want, "header\n");
    for (size_t row = 0; row < NROWS; row++) {
        size_t start = want->len, value_bytes = 0;

        buf_add_text(want, names[row]);
        for (size_t column = 0; column < grid->ncolumns; column++) {
            buf_printf(want, ",%s", buf_text(&grid->cells[row][column]));
            value_bytes += grid->cells[row][column].len;
            buf_release(&grid->cells[row][column]);
        }
        buf_add_char(want, '\n');
        if (!value_bytes)
            want->len = start;
    }
}

TEST_ROUNDS(any_band_size_gives_the_plain_transposition, 30)
{
    static const size_t band_sizes[] = {0, 700, 1 << 20};
    uint64_t seed = (uint64_t)row;
    char *path = path_join(unit_scratch_directory(), "pivot.csv");
    struct grid grid = {0};
    struct buf got = {0}, want = {0};
    struct err err;

    fill_randomly(&grid, &seed);

    struct pivot pivot = {
        .ncolumns = grid.ncolumns, .band_bytes = band_sizes[row % 3], .max_rare_cells = SIZE_MAX};

    give_cells(&grid, &pivot, pivot_measure);
    assert_ok(pivot_open(&pivot, path, STR("header\n"), &err));
    give_cells(&grid, &pivot, pivot_place);
    assert_ok(pivot_finish(&pivot, &err));
    pivot_release(&pivot);

    take_expected(&grid, &want);
    assert_ok(file_read(path, &got, &err));
    ck_assert(str_equal(buf_str(&got), buf_str(&want)));
    buf_release(&got);
    buf_release(&want);
    free(path);
}

/* Of 200 columns, two have "some", and one has "rare". */
TEST_ROUNDS(rare_rows_are_left_out_only_past_the_limit, 2)
{
    char *path = path_join(unit_scratch_directory(), "pivot.csv");
    struct pivot pivot = {.ncolumns = 200, .band_bytes = 1000, .max_rare_cells = 199 + (size_t)row};
    struct buf written = {0};
    struct err err;

    for (int pass = 0; pass < 2; pass++) {
        __typeof__(pivot_place) *give = pass ? pivot_place : pivot_measure;

        give(&pivot, 1, STR("some"), STR("a"));
        give(&pivot, 2, STR("rare"), STR("b"));
        give(&pivot, 3, STR("some"), STR("c"));
        assert_ok(pass ? pivot_finish(&pivot, &err) : pivot_open(&pivot, path, STR("\n"), &err));
    }
    assert_ok(file_read(path, &written, &err));
    ck_assert(text_contains(buf_text(&written), "\nsome,a,,c,"));
    ck_assert_int_eq(text_contains(buf_text(&written), "\nrare,,b,"), row);
    ck_assert_uint_eq(pivot.nleft_out, !row);
    pivot_release(&pivot);
    buf_release(&written);
    free(path);
}
