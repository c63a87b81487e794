/* Which files make up one log. Every kind of place (a disk, a zip, S3, HDFS) lists its files, and
 * this one set of rules groups them, by their names alone. */
#ifndef CORE_INPUT_LAYOUT_H
#define CORE_INPUT_LAYOUT_H

#include "core/input/log.h"

#define IN_PROGRESS_SUFFIX ".inprogress"

struct listed_file {
    char *name; /* what its address would be if it were a log by itself */
    struct log_part part;
};

typedef VEC(struct listed_file) file_list;

/* Takes over `name` and the texts of `part`. */
void file_list_add(file_list *files, char *name, struct log_part part);
void file_list_release(file_list *files);

/* Whether a relative path is, or lies within, something that a search passes over in silence. */
bool path_is_litter(const char *path);

/* Appends one log for each rolling, Databricks or Spark 1.2 directory, and one for each other file.
 * Empties `files`. */
void layout_group(file_list *files, log_list *logs);
/* Appends the log that is just this file, and empties `file`. */
struct log *layout_add_single(struct listed_file *file, log_list *logs);

#endif
