#include "scheduler/discover/remote.h"

void remote_search(struct search *search, const char *input)
{
    search_fail(search, input, "this kind of address is not supported");
}
