/* Time for limits and progress. No output file may depend on it. */
#ifndef CORE_BASE_CLOCK_H
#define CORE_BASE_CLOCK_H

#include <stdint.h>

/* Since an arbitrary moment. It never goes back. */
int64_t clock_now_ms(void);

#endif
