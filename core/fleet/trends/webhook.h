#ifndef CORE_FLEET_TRENDS_WEBHOOK_H
#define CORE_FLEET_TRENDS_WEBHOOK_H

#include "core/base/err.h"

/* Posts one message, which Slack and Teams both take, with as many of the texts as it has room for.
 * If it is taken, their number is added to `*nposted`. Nothing in a text becomes a link, a mention
 * or markup. */
int webhook_post(const char *url, const char *const *texts, size_t count, size_t *nposted,
                 struct err *err);

#endif
