#include "core/folder/choice.h"

#include <strings.h>

/* Takes the first word off `*rest`, which is NULL after the last. A file's name will do too. */
static struct str take_word(const char **rest)
{
    const char *end = strchrnul(*rest, ',');
    struct str word = str_trim(str_between(*rest, end));
    size_t suffix_len = strlen(".csv");

    *rest = *end ? end + 1 : NULL;
    if (word.len > suffix_len &&
        strncasecmp(word.at + word.len - suffix_len, ".csv", suffix_len) == 0)
        word.len -= suffix_len;
    return word;
}

static bool is_known(struct str word)
{
    for (size_t i = 0; i < catalog_len; i++)
        if (str_is(word, catalog[i].view->table->name))
            return true;
    return str_is(word, "facts");
}

bool choice_is_valid(const char *list)
{
    while (list)
        if (!is_known(take_word(&list)))
            return false;
    return true;
}

bool choice_has_table(const struct profile_options *options, const struct catalog_entry *entry)
{
    if (entry->is_enabled)
        return entry->is_enabled(options);
    for (const char *rest = options->tables; rest;)
        if (str_is(take_word(&rest), entry->view->table->name))
            return true;
    return !options->tables || entry->is_fact || entry->is_properties;
}
