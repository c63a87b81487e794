#include <stdlib.h>
#include <time.h>

#include "core/base/spill.h"
#include "tests/unit/unit.h"

static bool can_sleep(long nanoseconds)
{
    return nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL) == 0;
}

TEST(reading_ahead_keeps_the_contents_and_its_timer_ends_with_the_spill)
{
    enum { BYTES = 40 << 20, STRIDE = 4099, WAKES = 10, LONG_NS = 900000000, SHORT_NS = 20000000 };

    setenv("TMPDIR", unit_scratch_directory(), 1);
    spill_start();

    unsigned char *block = spill_alloc(BYTES);
    size_t wrong = 0;

    ck_assert_ptr_nonnull(block);
    for (size_t i = 0; i < BYTES; i += STRIDE)
        block[i] = (unsigned char)i;
    spill_read_ahead();
    for (int i = 0; i < WAKES; i++)
        ck_assert_msg(!can_sleep(LONG_NS), "the timer stopped after %d signals", i);
    for (size_t i = 0; i < BYTES; i += STRIDE)
        wrong += block[i] != (unsigned char)i;
    spill_stop();
    spill_free(block);
    ck_assert_uint_eq(wrong, 0);
    ck_assert(can_sleep(SHORT_NS));
}
