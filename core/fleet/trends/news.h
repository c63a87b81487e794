/* Which alerts are new, and which the webhook has still to get. It is kept in a hidden file beside
 * trends/, whose own files depend on the history alone. */
#ifndef CORE_FLEET_TRENDS_NEWS_H
#define CORE_FLEET_TRENDS_NEWS_H

#include "core/fleet/trends/trends.h"

/* clang-format off */
#define NOTICE_COLUMNS(X) \
    X(TEXT, key, "key", "text", "The problem: its kind and its job") \
    X(INT, seen_ms, "seenTime", "epoch ms", "The newest start in the store when it last stood") \
    X(BOOL, is_delivered, "delivered", "flag", "The webhook has taken it") \
    X(BOOL, is_owed, "owed", "flag", "A delivery failed, so it is sent even if it has since ended") \
    X(TEXT, text, "text", "text", "The message")
/* clang-format on */

TABLE_ROW(notice, NOTICE_COLUMNS);

/* Zeroed means empty. */
struct news {
    VEC(struct notice) notices; /* first one for each alert, in their order; then earlier ones */
    VEC(bool) is_new;           /* for each alert */
    struct intern_pool texts;
};

/* A record that cannot be read counts as none: an alert is better told twice than never. */
void news_gather(struct news *news, const struct trends *trends, const char *profile_directory);
/* Posts what the webhook has not had, in a few messages. Errors never name the URL. */
int news_deliver(struct news *news, const struct trends *trends, const char *url, struct err *err);
int news_save(const struct news *news, const char *profile_directory, struct err *err);
void news_release(struct news *news);

/* "slower: JOB (OWNER), +45 % since DATE, skew", safe on a terminal. */
void alert_add_title(struct buf *out, const struct alert *alert);

#endif
