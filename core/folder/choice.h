/* Which of a folder's files --tables asks for. */
#ifndef CORE_FOLDER_CHOICE_H
#define CORE_FOLDER_CHOICE_H

#include "core/folder/catalog.h"

/* Whether each word between its commas is "facts" or the name of a table in the catalog. */
bool choice_is_valid(const char *list);

/* The facts are always written, since the store and every later analysis are made from them. So is
 * a table that an option of its own asks for. */
bool choice_has_table(const struct profile_options *options, const struct catalog_entry *entry);

#endif
