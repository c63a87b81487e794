/* The unit tests' frame. TEST and TEST_ROWS register themselves, in a case named for their file:
 * CK_RUN_CASE=tests/unit/table_test.c build/unit-tests runs one file, from the project's root. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <check.h>
#include <stdint.h>

#include "core/base/err.h"

void unit_register(const char *file, const TTest *test, int rounds);

#define TEST_ROUNDS(name, rounds) \
    static const TTest *name##_test(void); \
    __attribute__((constructor)) static void name##_register(void) \
    { \
        unit_register(__FILE__, name##_test(), rounds); \
    } \
    static void name##_body(int row); \
    START_TEST(name) \
    { \
        name##_body(_i); \
    } \
    END_TEST \
    static const TTest *name##_test(void) \
    { \
        return name; \
    } \
    static void name##_body(__attribute__((unused)) int row)

#define TEST(name) TEST_ROUNDS(name, 1)
/* Runs once for each element of `rows`, with its index in `row`. */
#define TEST_ROWS(name, rows) TEST_ROUNDS(name, (int)ARRAY_LEN(rows))

/* For a call that takes `&err`. */
#define assert_ok(call) ck_assert_msg((call) >= 0, "%s", err.message)

/* An empty directory that is removed when the test ends. */
const char *unit_scratch_directory(void);

/* Seeded random numbers (splitmix64): the state is the seed. */
uint64_t unit_random(uint64_t *state);

#endif
