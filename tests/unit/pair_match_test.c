#include "core/fleet/pair/match.h"

#include "core/base/buf.h"
#include "tests/unit/unit.h"

/* Each character is an item and its key; a dot has none. `partners` gives each new item's place
 * in the base, or a dash. */
static const struct {
    const char *sides[NSIDES];
    bool unique_only;
    const char *partners;
} cases[] = {
    {{"abc", "cab"}, false, "201"},      {{"aab", "baa"}, false, "201"},
    {{"a.b", "b.x"}, false, "2--"},      {{"", "ab"}, false, "--"},
    {{"xaya", "axaya"}, false, "-0123"}, /* the extra one is in front, and shifts nothing */
    {{"xaaya", "xaya"}, false, "0134"},  {{"aa", "aaa"}, false, "01-"},
    {{"aab", "aab"}, true, "--2"},
};

static uint64_t letter_key(const void *sides, enum side side, size_t index)
{
    char letter = ((const char *const *)sides)[side][index];

    return letter == '.' ? NO_KEY : (uint64_t)letter;
}

TEST_ROWS(items_pair_by_key_and_then_by_place, cases)
{
    const char *const *sides = cases[row].sides;
    struct match_round round = {.key = letter_key, .unique_only = cases[row].unique_only};
    struct matching matching;
    struct buf partners = {0};
    size_t visited = 0;

    matching_init(&matching, strlen(sides[SIDE_BASE]), strlen(sides[SIDE_NEW]));
    matching_run(&matching, &round, sides);
    for (struct match_cursor at = {0}; matching_next(&matching, &at); visited++) {
        size_t base = at.index[SIDE_BASE];

        if (at.index[SIDE_NEW] != NO_PARTNER)
            buf_add_char(&partners, (char)(base == NO_PARTNER ? '-' : '0' + base));
    }
    ck_assert_str_eq(buf_text(&partners), cases[row].partners);
    ck_assert_uint_eq(visited,
                      strlen(sides[SIDE_BASE]) + strlen(sides[SIDE_NEW]) - matching.npairs);
    buf_release(&partners);
    matching_release(&matching);
}
