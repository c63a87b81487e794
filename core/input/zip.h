/* Zip archives, zip64 included, with stored and deflated entries. Nothing is ever unpacked to disk,
 * so an entry's name is only a name. Sizes that an archive declares size no allocation. */
#ifndef CORE_INPUT_ZIP_H
#define CORE_INPUT_ZIP_H

#include "core/input/feed.h"
#include "core/input/layout.h"

#define ZIP_MAGIC "PK\3\4"
/* Between the name of an archive and that of an entry. */
#define ZIP_SEPARATOR "!/"

struct zip_archive {
    const struct listed_file *file; /* its size must be exact */
    /* The archive's bytes from `offset` on, or NULL. */
    struct stream *(*open_at)(void *context, int64_t offset, struct err *err);
    void *context;
};

/* Appends the files that the central directory lists. */
int zip_list(const struct zip_archive *archive, file_list *entries, struct err *err);

/* The contents of a listed entry. Takes over `input`, which stands at the entry's offset. */
struct stream *zip_entry_decoder(struct feed *input, const struct log_part *entry);
/* The contents of an archive that can only be read from its start. A second entry is an error. */
struct stream *zip_sole_entry_decoder(struct feed *input);
/* Whether the archive at the start of `input` begins with a directory, or with a file in one. 1, 0
 * or -1. Takes nothing. */
int zip_starts_with_directory(struct feed *input, struct err *err);

#endif
