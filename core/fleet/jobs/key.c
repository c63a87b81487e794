#include "core/fleet/jobs/key.h"

#include "core/base/hash.h"
#include "core/base/utf8.h"
#include "core/facts/shape.h"

#define MAX_KEY_CHARACTERS 120
#define MASK_AND_SEPARATORS "#-_.:/ "
#define HASH_MASK 0xFFFFFFU

/* "orders-load-#" reads better as "orders-load". */
static void add_stem(struct buf *key, struct str name)
{
    name_add_masked(key, name, MASK_RUN_IDS);

    size_t len = key->len;

    while (len > 0 && strchr(MASK_AND_SEPARATORS, key->data[len - 1]))
        len--;
    if (len > 0)
        key->len = len;
    if (!key->len)
        buf_add_text(key, "unnamed");
}

static const char *try_key(struct job_keys *keys, struct str text, const struct run_clues *run)
{
    const char *key = intern(keys->texts, text);

    if (!text.len || text_map_get(&keys->first_runs, str_of(key)))
        return NULL;
    text_map_put(&keys->first_runs, str_of(key), (void *)run);
    return key;
}

const char *job_keys_make(struct job_keys *keys, const struct run_clues *run)
{
    const char *whole = text_or(run->given_name, text_or(run->job_tag, text_or(run->name, "")));
    struct str name = utf8_prefix(str_of(whole), MAX_KEY_CHARACTERS);
    struct buf text = {0};

    if (whole == run->job_tag)
        buf_add_str(&text, name);
    else
        add_stem(&text, name);

    const struct run_clues *holder = text_map_get(&keys->first_runs, buf_str(&text));
    const char *key = try_key(keys, buf_str(&text), run);
    uint64_t hash = hash_str(str_of(text_or(run->work, "")));
    size_t stem_len = text.len;

    if (!key && holder && run->user && !text_equal(holder->user, run->user)) {
        buf_printf(&text, "@%s", run->user);
        key = try_key(keys, buf_str(&text), run);
    } else if (!key && holder && text_equal(holder->work, run->work)) {
        key = try_key(keys, name, run);
    }
    while (!key) {
        text.len = stem_len;
        buf_printf(&text, "~%06x", (unsigned)hash & HASH_MASK);
        key = try_key(keys, buf_str(&text), run);
        hash = hash_combine(hash, hash_str(str_of(run->id)));
    }
    buf_release(&text);
    return key;
}

void job_keys_release(struct job_keys *keys)
{
    text_map_release(&keys->first_runs);
}
