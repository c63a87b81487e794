/* The timeline as an <svg> element, for a file of its own or for a page. */
#ifndef CORE_RENDER_TIMELINE_H
#define CORE_RENDER_TIMELINE_H

#include "core/views/profile.h"

enum timeline_use {
    TIMELINE_ALONE,   /* with a heading, and as much detail as 4 MB hold */
    TIMELINE_IN_PAGE, /* within 2 MB */
};

void timeline_draw(struct buf *out, const struct profile *profile, enum timeline_use use);

#endif
