#include "scheduler/discover/remote.h"

bool remote_can_open(const char *input)
{
    struct err unused;

    return source_check_address(input, &unused) == 0;
}

void remote_search(struct search *search, const char *input)
{
    static void (*const searches[])(struct search *search,
                                    const char *input) = {[SOURCE_SINGLE_FILES] = web_search,
                                                          [SOURCE_KEYS] = keys_search,
                                                          [SOURCE_TREE] = tree_search};
    struct err err;

    if (source_check_address(input, &err) < 0)
        search_fail(search, input, "%s", err.message);
    else
        searches[source_of(input)->shape](search, input);
}
