/* Draws the bars of one lane as SVG, in a size that depends on the pixels and not on the bars.
 *
 * A row is cut into cells, a "grain" wide. A bar narrower than that only adds its time to the
 * cells under it, and each run of like cells becomes one mark, as tall as the row was busy.
 * A failure among them keeps a red tick of its own. */
#ifndef CORE_RENDER_MARKS_H
#define CORE_RENDER_MARKS_H

#include "core/render/lanes.h"

#define PLOT_WIDTH_PX 1080
/* A generous mean for the 11 px type of timeline.css. */
#define CHARACTER_WIDTH_PX 6.6

struct row_layout {
    size_t slots_per_row; /* above 1, every bar is merged */
    double slot_px;
    double grain_px; /* 0: no bar is merged */
    bool zoomable;   /* for timeline.js, which decides what is wide enough to outline or label */
};

/* From the left of the plot; a time outside the axis lies on its edge. */
double marks_x(const struct lanes *lanes, int64_t ms);
/* How many decimals an x needs. */
int marks_decimals(struct row_layout layout);
/* The lane's top left corner is at 0,0. */
void marks_draw(struct buf *out, const struct lanes *lanes, const struct lane *lane,
                struct row_layout layout);

#endif
