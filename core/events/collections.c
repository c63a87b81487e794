/* Arrays and maps that several families of events have. */
#include "core/events/families.h"

static bool add_number(struct cursor *c, value_list *numbers)
{
    int64_t number = NO_VALUE;

    if (!cursor_int(c, &number) || number == NO_VALUE)
        return false;
    VEC_PUSH(*numbers, number);
    return true;
}

JSON_ARRAY(add_numbers, value_list, add_number(c, to))

bool read_numbers(struct cursor *c, value_list *numbers)
{
    numbers->len = 0;
    return add_numbers(c, numbers);
}

static bool add_pair(struct cursor *c, struct str name, raw_pair_list *pairs)
{
    struct str value = {0};
    char first = cursor_peek(c);

    if (!(first == '"' || first == 'n' ? cursor_string(c, &value) : cursor_span(c, &value)))
        return false;
    if (value.at)
        VEC_PUSH(*pairs, (struct raw_pair){name, value});
    return true;
}

JSON_MAP(add_pairs, raw_pair_list, add_pair(c, key, to))

bool read_pairs(struct cursor *c, raw_pair_list *pairs)
{
    pairs->len = 0;
    return add_pairs(c, pairs);
}
