/* The ways in which accumulators spell their values. */
#include <math.h>

#include "core/events/accumulables.h"

/* Passes the digits at the front of `*text`, and gives their value; -1 if there is none. */
static int64_t take_number(struct str *text)
{
    struct str digits = {text->at, 0};
    int64_t value = -1;

    while (digits.len < text->len && text->at[digits.len] >= '0' && text->at[digits.len] <= '9')
        digits.len++;
    str_to_int(digits, &value);
    *text = (struct str){text->at + digits.len, text->len - digits.len};
    return value;
}

static bool take_one_of(struct str *text, const char *bytes)
{
    if (!text->len || !text->at[0] || !strchr(bytes, text->at[0]))
        return false;
    *text = (struct str){text->at + 1, text->len - 1};
    return true;
}

/* The JVM's locale picks the decimal mark, and its rounding can give 60 seconds. */
static int64_t clock_ms(struct str text)
{
    int64_t hours = take_number(&text);
    int64_t minutes = take_one_of(&text, ":") ? take_number(&text) : -1;
    int64_t seconds = take_one_of(&text, ":") ? take_number(&text) : -1;

    if (hours < 0 || minutes < 0 || minutes > 60 || seconds < 0 || seconds > 60 ||
        !take_one_of(&text, ".,"))
        return NO_VALUE;

    int64_t ms = minutes * MINUTE_MS + seconds * 1000;

    for (int64_t i = 0, weight = 100; i < (int64_t)text.len; i++, weight /= 10) {
        if (text.at[i] < '0' || text.at[i] > '9')
            return NO_VALUE;
        ms += (text.at[i] - '0') * weight;
    }
    return checked_add(checked_multiply(hours, HOUR_MS), ms);
}

/* What stands before the bracket is rounded, so only the exact count is read. */
static int64_t bracketed_bytes(struct str text)
{
    const char *bracket = memchr(text.at, '(', text.len);

    if (!bracket || text.at[0] < '0' || text.at[0] > '9')
        return NO_VALUE;
    text = str_between(bracket + 1, text.at + text.len);

    int64_t bytes = take_number(&text);

    return bytes >= 0 && str_is(text, " bytes)") ? bytes : NO_VALUE;
}

static struct decimal real_number(struct str text)
{
    char copy[NUMBER_TEXT_MAX] = "", *end;

    if (text.len >= sizeof copy)
        return NO_DECIMAL;
    memcpy(copy, text.at, text.len);

    double value = strtod(copy, &end);

    /* A run of digits that is too long for an integer is some user's text, not a quantity. */
    if (end != copy + text.len || strspn(copy, "0123456789+-.eE") != text.len || !strchr(copy, '.'))
        return NO_DECIMAL;
    if (value == trunc(value))
        return (struct decimal){number_round(value), 0};
    return (struct decimal){number_round(value * ACCUMULATOR_UNIT), ACCUMULATOR_PLACES};
}

struct decimal accumulable_parse(struct str text)
{
    int64_t whole = NO_VALUE;

    if (!text.len)
        return NO_DECIMAL;
    if (!str_to_int(text, &whole))
        whole = MAX(clock_ms(text), bracketed_bytes(text));
    return whole == NO_VALUE ? real_number(text) : (struct decimal){whole, 0};
}
