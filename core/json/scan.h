/* The two loops in which the cursor spends its bytes, in one variant per instruction set. All
 * variants give the same answers, on invalid JSON too. Both read up to 64 bytes past the line. */
#ifndef CORE_JSON_SCAN_H
#define CORE_JSON_SCAN_H

#include <stdbool.h>
#include <stddef.h>

#include "core/base/err.h"

/* Forces a variant by name. */
#define SCANNER_VARIABLE "SPARKPROF_SIMD"

struct scanner {
    const char *name;
    bool (*is_supported)(void);
    /* The first quote, backslash or control character. A line's '\n' ensures that there is one. */
    const char *(*string_stop)(const char *at);
    /* Given a place inside one open bracket and outside any string: the byte after the bracket
     * that closes it, or NULL if `end` comes first. It counts brackets and checks nothing else. */
    const char *(*container_end)(const char *at, const char *end);
};

/* Fastest first, and the portable one last. */
extern const struct scanner *const scanners[];
extern const size_t nscanners;

/* The fastest that this processor supports, unless SCANNER_VARIABLE names one. */
int scanner_choose(const struct scanner **scanner, struct err *err);

#endif
