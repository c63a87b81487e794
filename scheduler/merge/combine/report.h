/* What the parts of one combined/ or compare/ folder share. They only read it, so they can be
 * written side by side. */
#ifndef SCHEDULER_MERGE_COMBINE_REPORT_H
#define SCHEDULER_MERGE_COMBINE_REPORT_H

#include "core/folder/folder.h"
#include "core/table/writer.h"

struct report {
    const struct app_folder *apps; /* appIndex is the place in here, from 1 */
    size_t napps;
    const char *directory; /* staged, so files are written under their own names */
    struct table_style style;
};

#endif
