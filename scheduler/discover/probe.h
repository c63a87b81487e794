/* What the first bytes and the headers of a single remote file say. */
#ifndef SCHEDULER_DISCOVER_PROBE_H
#define SCHEDULER_DISCOVER_PROBE_H

#include "core/input/source.h"
#include "scheduler/discover/search.h"

struct probe {
    struct http_answer answer;
    bool exists, is_zip, is_web_page;
    struct err err; /* unless it exists */
};

void probe_address(struct probe *probe, const char *address);
/* Adds the logs in a file that exists. Takes over `name`. */
void probe_add_logs(const struct probe *probe, struct search *search, char *name,
                    const char *address);

#endif
