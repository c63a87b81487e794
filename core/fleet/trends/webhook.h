#ifndef CORE_FLEET_TRENDS_WEBHOOK_H
#define CORE_FLEET_TRENDS_WEBHOOK_H

#include "core/base/err.h"

/* Posts the texts as one message, which Slack and Teams both take. Nothing in them becomes a link,
 * a mention or markup. */
int webhook_post(const char *url, const char *const *texts, size_t count, struct err *err);

#endif
