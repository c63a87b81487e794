#include "scheduler/discover/search.h"

#include <fnmatch.h>
#include <strings.h>

#include "core/input/address.h"
#include "core/input/limits.h"
#include "core/input/source.h"
#include "core/input/zip.h"

void search_fail(struct search *search, const char *name, const char *format, ...)
{
    struct buf problem = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&problem, format, arguments);
    va_end(arguments);
    VEC_PUSH(search->logs, (struct log){.address = address_shown(name),
                                        .named = true,
                                        .problem = buf_detach(&problem)});
}

static struct stream *open_zip_at(void *address, int64_t offset, struct err *err)
{
    return source_open(address, offset, err);
}

bool file_starts_as_zip(const struct listed_file *file)
{
    char magic[sizeof ZIP_MAGIC - 1];
    struct err told_when_it_is_read;
    struct stream *stream = source_open(file->part.address, 0, &told_when_it_is_read);
    bool is_zip = stream &&
                  stream_read(stream, magic, sizeof magic, &told_when_it_is_read) == sizeof magic &&
                  memcmp(magic, ZIP_MAGIC, sizeof magic) == 0;

    stream_free(stream);
    return is_zip;
}

/* These are zips too, but never of logs. */
static bool is_package(const struct listed_file *file)
{
    static const char *const suffixes[] = {".jar",  ".war",  ".whl", ".egg", ".xlsx",
                                           ".docx", ".pptx", ".ods", ".odt"};

    for (size_t i = 0; i < ARRAY_LEN(suffixes); i++)
        if (name_has_suffix(file->name, suffixes[i]))
            return file_starts_as_zip(file);
    return false;
}

static void add_zip(struct search *search, struct listed_file *file, bool named)
{
    struct zip_archive archive = {file, open_zip_at, file->part.address};
    file_list entries = {0};
    size_t before = search->logs.len;
    struct err err;

    if (zip_list(&archive, &entries, &err) == 0)
        layout_group(&entries, &search->logs);
    else if (file_starts_as_zip(file))
        search_fail(search, file->name, "cannot list the zip: %s", err.message);
    else
        layout_add_single(file, &search->logs); /* only its name says zip */
    if (named && search->logs.len == before + 1)
        search->logs.items[before].named = true;
    file_list_release(&entries);
    log_part_release(&file->part);
    free(file->name);
    file->name = NULL;
}

void search_group(struct search *search)
{
    size_t kept = 0;

    VEC_EACH (file, search->files) {
        if (name_has_suffix(file->name, ".zip") && file->part.size > 0)
            add_zip(search, file, false);
        else if (is_package(file))
            layout_add_single(file, &search->logs)->problem =
                xstrdup("not a Spark event log: it is a package or a document");
        else
            search->files.items[kept++] = *file;
    }
    search->files.len = kept;
    layout_group(&search->files, &search->logs);
}

static bool is_nested(const struct log *log, const char *directory)
{
    /* A link to a directory led elsewhere: that directory counts, but not each file in it. */
    if (!text_starts_with(log->address, directory))
        return log->parts.len == 1 && text_ends_with(log->address, log->parts.items[0].address);

    const char *rest = log->address + strlen(directory);
    const char *slash = *rest ? strchr(rest + 1, '/') : NULL;

    return slash && !text_starts_with(slash - 1, ZIP_SEPARATOR);
}

void search_group_directory(struct search *search, const char *name)
{
    char *directory = address_shown(name);
    size_t kept = search->logs.len;

    search_group(search);
    for (size_t i = kept; i < search->logs.len; i++) {
        struct log *log = &search->logs.items[i];

        if (!search->how->recursive && is_nested(log, directory))
            log_release(log);
        else
            search->logs.items[kept++] = *log;
    }
    search->logs.len = kept;
    if (kept == 1 && text_equal(search->logs.items[0].address, directory))
        search->logs.items[0].named = true;
    free(directory);
}

void search_add_named(struct search *search, struct listed_file *file, bool is_zip)
{
    if (is_zip)
        add_zip(search, file, true);
    else
        layout_add_single(file, &search->logs)->named = true;
}

int search_depth(const struct search *search)
{
    return search->how->recursive ? DIRECTORY_DEPTH_LIMIT : 2;
}

bool name_has_suffix(const char *name, const char *suffix)
{
    size_t len = strlen(name);

    return len >= strlen(suffix) && strcasecmp(name + len - strlen(suffix), suffix) == 0;
}

bool name_has_wildcard(const char *name)
{
    return strpbrk(name, WILDCARDS) != NULL;
}

/* The ',' or '}' that ends the alternative at `at`; NULL if the brace is never closed. */
static const char *alternative_end(const char *at)
{
    for (size_t depth = 0; *at; at++) {
        if (!depth && (*at == ',' || *at == '}'))
            return at;
        depth += *at == '{';
        depth -= *at == '}';
    }
    return NULL;
}

bool name_matches(const char *name, const char *pattern, int flags)
{
    const char *opening = strchr(pattern, '{'), *closing = opening;
    bool matches = false;

    while (closing && *closing != '}')
        closing = alternative_end(closing + 1);
    if (!closing)
        return fnmatch(pattern, name, flags) == 0;
    for (const char *at = opening, *end; !matches && at < closing; at = end) {
        end = alternative_end(at + 1);

        char *one = xasprintf("%.*s%.*s%s", (int)(opening - pattern), pattern, (int)(end - at - 1),
                              at + 1, closing + 1);

        matches = name_matches(name, one, flags);
        free(one);
    }
    return matches;
}
