#include "core/base/intern.h"

#include "core/base/utf8.h"

static const char *add(struct intern_pool *pool, struct str text)
{
    char *copy = arena_text(&pool->arena, text);

    text_map_put(&pool->texts, (struct str){copy, text.len}, copy);
    return copy;
}

const char *intern(struct intern_pool *pool, struct str text)
{
    if (!text.at)
        return NULL;

    const char *known = text_map_get(&pool->texts, text);

    if (known)
        return known;
    if (utf8_is_clean(text))
        return add(pool, text);

    struct buf clean = {0};

    utf8_add_clean(&clean, text);
    known = intern(pool, buf_str(&clean));
    buf_release(&clean);
    return known;
}

void intern_release(struct intern_pool *pool)
{
    arena_release(&pool->arena);
    text_map_release(&pool->texts);
}
