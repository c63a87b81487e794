/* Slack reads `text`. A Teams workflow reads the Adaptive Card among the attachments. */
#include "core/fleet/trends/webhook.h"

#include "core/base/human.h"
#include "core/input/remote/http.h"

/* Teams refuses a message of about 28 KB, which includes what it adds itself. */
#define MAX_MESSAGE_BYTES 20000

/* Slack acts on <!channel> and <URL> even where it renders no markup. */
static void add_for_slack(struct buf *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (strchr("&<>", *at))
            buf_add_text(out, *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : "&gt;");
        else
            buf_add_char(out, *at);
    }
}

static json_t *message_of(const char *const *texts, size_t count)
{
    json_t *blocks = json_array();
    struct buf plain = {0};

    buf_printf(&plain, "sparkprof: %zu new alert%s", count, plural(count));
    for (size_t i = 0; i < count; i++) {
        buf_add_text(&plain, "\n\n");
        add_for_slack(&plain, texts[i]);
        /* Unlike a TextBlock, a TextRun is not read as Markdown. */
        json_array_append_new(blocks, json_pack("{ss s[{ss ss}]}", "type", "RichTextBlock",
                                                "inlines", "type", "TextRun", "text", texts[i]));
    }

    json_t *message =
        json_pack("{ss ss sb sb s[{ss s{ss ss so}}]}", "type", "message", "text", buf_text(&plain),
                  "mrkdwn", false, "unfurl_links", false, "attachments", "contentType",
                  "application/vnd.microsoft.card.adaptive", "content", "type", "AdaptiveCard",
                  "version", "1.2", "body", blocks);

    buf_release(&plain);
    return message;
}

static bool fit_in_a_message(const char *const *texts, size_t count)
{
    json_t *message = message_of(texts, count);
    size_t bytes = json_dumpb(message, NULL, 0, JSON_COMPACT);

    json_decref(message);
    return bytes <= MAX_MESSAGE_BYTES;
}

int webhook_post(const char *url, const char *const *texts, size_t count, size_t *nposted,
                 struct err *err)
{
    size_t nfitting = 1;

    while (nfitting < count && fit_in_a_message(texts, nfitting + 1))
        nfitting++;

    json_t *message = message_of(texts, nfitting);
    int rc = http_post_json(url, message, err);

    *nposted += rc == 0 ? nfitting : 0;
    json_decref(message);
    return rc;
}
