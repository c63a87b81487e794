#include "core/fleet/trends/news.h"

#include <inttypes.h>

#include "core/base/human.h"
#include "core/fleet/trends/webhook.h"
#include "core/table/csv.h"
#include "core/table/text.h"

#define RECORD_NAME ".announced"
/* A job near a threshold comes and goes. That is one problem, unless it stays away this long. */
#define SAME_SLOWNESS_MS (7 * DAY_MS)
#define SLOWNESS "slowness "
#define MAX_NAME_CHARACTERS 100
#define MAX_EVIDENCE_CHARACTERS 600

TABLE_DEFINE(notice_table, notice, NOTICE_COLUMNS, .name = RECORD_NAME);

void alert_add_title(struct buf *out, const struct alert *alert)
{
    const struct alert_row *row = &alert->row;

    buf_printf(out, "%s: ", row->kind);
    text_add_clipped(out, str_of(row->job), MAX_NAME_CHARACTERS);
    if (row->owner) {
        buf_add_text(out, " (");
        text_add_clipped(out, str_of(row->owner), MAX_NAME_CHARACTERS);
        buf_add_char(out, ')');
    }
    buf_add_char(out, ',');
    if (alert->kind >= ALERT_SLOWER)
        buf_printf(out, " %+" PRId64 " %%", number_round(decimal_to_double(row->change_percent)));
    buf_printf(out, " %s %s", alert->kind == ALERT_SPIKE ? "on" : "since",
               human_time(row->since_ms).text);
    if (row->cause)
        buf_printf(out, ", cause %s", row->cause);
}

/* A step that turns out to be growth is no news, but each spike is. */
static struct notice notice_of(struct news *news, const struct alert *alert, int64_t now_ms)
{
    struct notice notice = {.seen_ms = now_ms};
    struct buf text = {0};

    if (alert->kind == ALERT_SLOWER || alert->kind == ALERT_CREEPING)
        buf_printf(&text, SLOWNESS "%s", alert->row.job);
    else
        buf_printf(&text, "%s %s %s", alert->row.kind, alert->row.job,
                   alert->kind == ALERT_SPIKE ? alert->row.since_id : "");
    notice.key = intern(&news->texts, buf_str(&text));
    buf_reset(&text);
    alert_add_title(&text, alert);
    buf_add_char(&text, '\n');
    text_add_clipped(&text, str_of(alert->row.evidence), MAX_EVIDENCE_CHARACTERS);
    notice.text = intern(&news->texts, buf_str(&text));
    buf_release(&text);
    return notice;
}

struct recollection {
    struct news *news;
    const struct trends *trends;
    struct text_map standing; /* by key, to the alert */
};

static int recall(void *context, const void *row, struct err *err)
{
    struct recollection *all = context;
    const struct notice *earlier = row;
    const struct alert *alert = text_map_get(&all->standing, str_of(text_or(earlier->key, "")));
    struct news *news = all->news;

    (void)err;
    if (alert) {
        size_t place = (size_t)(alert - all->trends->alerts.items);

        news->is_new.items[place] = false;
        news->notices.items[place].is_delivered = earlier->is_delivered == 1;
        news->notices.items[place].is_owed = earlier->is_owed == 1;
    } else if (earlier->key && earlier->text &&
               (earlier->is_owed == 1 || all->trends->options.since_ms != NO_VALUE ||
                (text_starts_with(earlier->key, SLOWNESS) &&
                 elapsed(earlier->seen_ms, all->trends->fleet.now_ms) < SAME_SLOWNESS_MS))) {
        row_keep(&notice_table, VEC_ADD(news->notices), earlier, &news->texts);
    }
    return 0;
}

void news_gather(struct news *news, const struct trends *trends, const char *profile_directory)
{
    struct recollection all = {.news = news, .trends = trends};
    struct err counts_as_none;

    VEC_EACH (alert, trends->alerts) {
        struct notice notice = notice_of(news, alert, trends->fleet.now_ms);

        VEC_PUSH(news->notices, notice);
        VEC_PUSH(news->is_new, true);
        text_map_put(&all.standing, str_of(notice.key), alert);
    }
    table_read(&notice_table, profile_directory, true, recall, &all, &counts_as_none);
    text_map_release(&all.standing);
}

int news_deliver(struct news *news, const struct trends *trends, const char *url, struct err *err)
{
    VEC(const char *) owed = {0};
    size_t nposted = 0;
    int rc = 0;

    for (size_t i = 0; i < trends->alerts.len; i++)
        news->notices.items[i].is_owed = !news->notices.items[i].is_delivered;
    VEC_EACH (notice, news->notices)
        if (notice->is_owed == 1)
            VEC_PUSH(owed, notice->text);
    while (rc == 0 && nposted < owed.len)
        rc = webhook_post(url, owed.items + nposted, owed.len - nposted, &nposted, err);
    VEC_EACH (notice, news->notices) {
        if (notice->is_owed == 1 && nposted) {
            notice->is_delivered = true;
            notice->is_owed = false;
            nposted--;
        }
    }
    VEC_RELEASE(owed);
    return rc;
}

int news_save(const struct news *news, const char *profile_directory, struct err *err)
{
    struct outfile out;
    char *path = path_join(profile_directory, RECORD_NAME ".csv");
    int rc = news->notices.len ? 0 : tree_remove(path, err);

    free(path);
    if (!news->notices.len)
        return rc;
    outfile_init(&out, profile_directory, RECORD_NAME ".csv", OUTFILE_DURABLE);
    csv_add_header(&out.buf, &notice_table);
    VEC_EACH (notice, news->notices)
        csv_add_row(&out.buf, &notice_table, notice, true);
    return outfile_commit(&out, err);
}

void news_release(struct news *news)
{
    VEC_RELEASE(news->notices);
    VEC_RELEASE(news->is_new);
    intern_release(&news->texts);
}
