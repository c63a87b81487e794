/* A Spark History Server's REST interface. */
#ifndef CORE_INPUT_REMOTE_HISTORY_SERVER_H
#define CORE_INPUT_REMOTE_HISTORY_SERVER_H

#include "core/input/layout.h"
#include "core/input/remote/http.h"

#define HISTORY_PAGE_PATH "/history/"

enum history_match {
    HISTORY_UNLIKELY, /* probably a file, though a server behind a proxy can have any path */
    HISTORY_LIKELY,   /* ".../history/ID" is an application's page, but may also be a file */
    HISTORY_CERTAIN,
};

enum history_match history_match(const char *url);
/* Whether `url` is the download of an application's logs. */
bool history_is_download(const char *url);

/* Appends a file for each attempt that `url` covers: the server's, one application's, or a single
 * one. Its name is the attempt's page, and its part the download. A query is passed on. */
int history_list(const char *url, file_list *files, struct err *err);

#endif
