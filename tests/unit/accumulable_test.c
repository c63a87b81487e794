#include "core/events/accumulables.h"
#include "tests/unit/unit.h"

static const struct {
    const char *text;
    struct decimal value;
} spellings[] = {
    {"12", {12, 0}},
    {"-1", {-1, 0}},
    {"9223372036854775807", {INT64_MAX, 0}},
    {"1.5", {1500000, 6}},
    {"2.0", {2, 0}},
    {"1.0E10", {10000000000, 0}},
    {"00:00:01.234", {1234, 0}},
    {"123:59:60.000", {446400000, 0}},
    {"00:01:02,5", {62500, 0}},
    {"0.74GB (794526105 bytes)", {794526105, 0}},
    {"0,74GB (794526105 bytes)", {794526105, 0}},
    {"", {NO_VALUE, 0}},
    {"NaN", {NO_VALUE, 0}},
    {"[1, 2]", {NO_VALUE, 0}},
    {"10.0.0.1", {NO_VALUE, 0}},
    {"12:30", {NO_VALUE, 0}},
    {"file (12 bytes)", {NO_VALUE, 0}},
    {"99999999999999999999", {NO_VALUE, 0}},
};

TEST_ROWS(every_spelling_of_a_value_is_read, spellings)
{
    struct decimal got = accumulable_parse(str_of(spellings[row].text));

    ck_assert_msg(
        got.digits == spellings[row].value.digits && got.places == spellings[row].value.places,
        "'%s' gives %lld with %d places", spellings[row].text, (long long)got.digits, got.places);
}
