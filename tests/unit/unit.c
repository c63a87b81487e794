#include "tests/unit/unit.h"

#include <stdlib.h>

#include "core/base/file.h"
#include "core/table/row_json.h"

#define TIMEOUT_SECONDS 120

static Suite *suite;
static char *scratch;

static void remove_scratch(void)
{
    struct err err;

    if (scratch)
        assert_ok(tree_remove(scratch, &err));
    free(scratch);
    scratch = NULL;
}

const char *unit_scratch_directory(void)
{
    if (!scratch) {
        scratch = path_join(text_or(getenv("TMPDIR"), "/tmp"), "sparkprof-test-XXXXXX");
        ck_assert_ptr_nonnull(mkdtemp(scratch));
    }
    return scratch;
}

uint64_t unit_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

void unit_register(const char *file, const TTest *test, int rounds)
{
    static TCase *current;
    static const char *current_file;

    if (!suite)
        suite = suite_create("sparkprof");
    if (!text_equal(file, current_file)) {
        current = tcase_create(file);
        current_file = file;
        tcase_set_timeout(current, TIMEOUT_SECONDS);
        tcase_add_checked_fixture(current, NULL, remove_scratch);
        suite_add_tcase(suite, current);
    }
    tcase_add_loop_test(current, test, 0, rounds);
}

int main(void)
{
    SRunner *runner = srunner_create(suite);

    json_use_checked_allocation();
    srunner_run_all(runner, CK_ENV);

    bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;

    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
