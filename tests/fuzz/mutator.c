/* Mutations that leave a line of JSON or CSV well-formed, so that absurd values get past the
 * readers and into the arithmetic behind them. */
#include <ctype.h>

#include "tests/fuzz/fuzz.h"

#define MAX_EDITS 6
#define KEY_BYTES 12 /* what stands before a number tells which field it is */
#define MAX_WORD_BYTES 200

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed);

static unsigned random_state;

static size_t below(size_t bound)
{
    return bound ? (size_t)rand_r(&random_state) % bound : 0;
}

static struct str odd_number(void)
{
    /* clang-format off */
    static const char *const numbers[] = {
        "0", "0", "1", "2", "3", "-1", "7", "1000", "9999", "60000", "3600000", "2147483647",
        "-2147483648", "4294967296", "1099511627776", "1700000000000", "1700009000000",
        "9007199254740993", "4611686018427387904", "-4611686018427387904", "9223372036854775807",
        "9223372036854775807", "-9223372036854775807", "-9223372036854775808", "null",
        "0.000000000000000001"};
    /* clang-format on */

    return str_of(numbers[below(ARRAY_LEN(numbers))]);
}

static void replace(struct buf *text, struct str old, struct str replacement)
{
    struct buf edited = {0};

    buf_add_str(&edited, str_between(text->data, old.at));
    buf_add_str(&edited, replacement);
    buf_add_str(&edited, str_between(old.at + old.len, text->data + text->len));
    buf_release(text);
    *text = edited;
}

/* What lies between two of `delimiter`, around a random byte. */
static struct str pick_between(struct str text, char delimiter)
{
    const char *end = text.at + text.len, *at = text.at + below(text.len);
    const char *before = memrchr(text.at, delimiter, (size_t)(at - text.at));
    const char *after = memchr(at, delimiter, (size_t)(end - at));

    return str_between(before ? before + 1 : text.at, after ? after : end);
}

/* `at` is within a terminated text. Empty if no number is there. */
static struct str number_at(const char *at)
{
    return (struct str){at, strspn(at, "-0123456789")};
}

static struct str pick_number(struct buf *text)
{
    const char *at = buf_text(text) + below(text->len);

    at += strcspn(at, "0123456789");
    while (at > text->data && (isdigit((unsigned char)at[-1]) || at[-1] == '-'))
        at--;
    return number_at(at);
}

static void change_number(struct buf *text)
{
    replace(text, pick_number(text), odd_number());
}

/* Sums overflow, and ids still match, only if a field changes in several lines. */
static void change_field_everywhere(struct buf *text)
{
    struct str number = pick_number(text), value = odd_number();
    size_t key_len = MIN((size_t)(number.at - text->data), KEY_BYTES);
    const char *key = number.at - key_len, *at = text->data, *end = at + text->len, *found;
    bool only_equal_values = below(2);
    struct buf edited = {0};

    while (key_len && (found = memmem(at, (size_t)(end - at), key, key_len))) {
        struct str old = number_at(found + key_len);

        buf_add_str(&edited, str_between(at, old.at));
        buf_add_str(&edited,
                    !old.len || (only_equal_values && !str_equal(old, number)) ? old : value);
        at = old.at + old.len;
    }
    buf_add_str(&edited, str_between(at, end));
    buf_release(text);
    *text = edited;
}

/* Changes a value, or renames a key and so makes its field absent. */
static void change_word(struct buf *text)
{
    struct str old = pick_between(buf_str(text), '"');
    char word[MAX_WORD_BYTES];
    size_t len = below(2) ? MIN(old.len, sizeof word) : 0;

    if (old.len && strchr(":,}]", *old.at))
        return; /* between two strings, not within one */
    memcpy(word, old.at, len);
    len = LLVMFuzzerMutate((uint8_t *)word, len, sizeof word);
    for (size_t i = 0; i < len; i++)
        if (word[i] == '"' || (unsigned char)word[i] < ' ')
            word[i] = ' ';
    replace(text, old, (struct str){word, len});
}

static void drop_line(struct buf *text)
{
    struct str line = pick_between(buf_str(text), '\n');

    line.len += line.at[line.len] == '\n';
    replace(text, line, STR(""));
}

static void insert_line_of(struct buf *text, struct str source)
{
    struct buf line = {0};

    buf_add_str(&line, pick_between(source, '\n'));
    buf_add_char(&line, '\n');
    replace(text, (struct str){pick_between(buf_str(text), '\n').at, 0}, buf_str(&line));
    buf_release(&line);
}

static void repeat_line(struct buf *text)
{
    insert_line_of(text, buf_str(text));
}

static size_t hand_over(struct buf *text, uint8_t *out, size_t max_size)
{
    size_t len = MIN(text->len, max_size);

    memcpy(out, buf_text(text), len);
    buf_release(text);
    return len;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static void (*const edits[])(struct buf *text) = {change_number,
                                                      change_number,
                                                      change_field_everywhere,
                                                      change_field_everywhere,
                                                      change_word,
                                                      change_word,
                                                      drop_line,
                                                      repeat_line};
    struct buf text = {0};

    random_state = seed;
    if (!below(10))
        return LLVMFuzzerMutate(data, size, max_size);
    buf_add(&text, data, size);
    for (size_t left = 1 + below(MAX_EDITS); left; left--)
        edits[below(ARRAY_LEN(edits))](&text);
    return hand_over(&text, data, max_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed)
{
    struct buf text = {0};

    random_state = seed;
    buf_add(&text, first, first_size);
    for (size_t left = 1 + below(MAX_EDITS); left; left--)
        insert_line_of(&text, (struct str){(const char *)second, second_size});
    return hand_over(&text, out, max_size);
}
