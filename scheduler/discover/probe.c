#include "scheduler/discover/probe.h"

#include "core/input/zip.h"

void probe_address(struct probe *probe, const char *address)
{
    struct stream *body =
        source_of(address)->open(address, (struct byte_range){0}, &probe->answer, &probe->err);

    if (!body)
        return;

    struct feed *head = feed_new(body);

    probe->exists = feed_fill(head, strlen(ZIP_MAGIC), &probe->err) >= 0;
    probe->is_zip = feed_starts_with(head, STR(ZIP_MAGIC)) && probe->answer.size;

    struct str text = str_trim((struct str){(const char *)head->at, feed_len(head)});

    probe->is_web_page = text.len && text.at[0] == '<';
    stream_free(&head->stream);
}

void probe_add_logs(const struct probe *probe, struct search *search, char *name,
                    const char *address)
{
    struct listed_file file = {.part = {.address = xstrdup(address),
                                        .size = probe->answer.size,
                                        .mtime_ns = probe->answer.mtime_ns}};

    file.name = name;
    if (probe->answer.etag[0])
        file.part.etag = xstrdup(probe->answer.etag);
    search_add_named(search, &file, probe->is_zip);
}
