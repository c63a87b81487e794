/* Slack reads `text`. A Teams workflow reads the Adaptive Card among the attachments. */
#include "core/fleet/trends/webhook.h"

#include "core/input/remote/http.h"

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

int webhook_post(const char *url, const char *const *texts, size_t count, struct err *err)
{
    json_t *blocks = json_array();
    struct buf plain = {0};

    buf_printf(&plain, "sparkprof: %zu new alert%s", count, count == 1 ? "" : "s");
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
    int rc = http_post_json(url, message, err);

    json_decref(message);
    buf_release(&plain);
    return rc;
}
