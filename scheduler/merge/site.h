/* The HTML pages that span applications. They are made from published tables alone. */
#ifndef SCHEDULER_MERGE_SITE_H
#define SCHEDULER_MERGE_SITE_H

#include "core/folder/folder.h"

/* index.html: these applications, and the failures in the output's status table if it has one. */
int site_write_fleet(const struct folder_list *apps, const char *profile_directory,
                     struct err *err);
/* diff/index.html, from the tables in diff/. */
int site_write_diff(const char *profile_directory, bool raw_csv, struct err *err);

#endif
