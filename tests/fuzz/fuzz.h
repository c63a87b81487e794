/* What the fuzz targets share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "core/base/file.h"
#include "core/input/log.h"

/* Each target defines this. `input` is not terminated, and a read past it is caught. */
void fuzz_one(struct str input);

/* A broken promise is a find, like a crash. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : fuzz_fail(__VA_ARGS__))
_Noreturn void fuzz_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* For a call that may fail, but must then say why. Gives whether it succeeded. */
bool fuzz_succeeded(int rc, struct err *err);

/* Takes the first byte off `input`; 0 if there is none. */
unsigned fuzz_take_selector(struct str *input);
/* Takes the first line, without its end, off `rest`. */
struct str fuzz_take_line(struct str *rest);

/* A target runs in an empty working directory of its own, so `path` is relative. */
void fuzz_write_file(const char *path, struct str bytes);
/* A log of one part. The caller releases it. */
struct log fuzz_log_at(const char *path);

/* No fuzzer can reach a network. Each request gets the next line of `lines` instead, as a refusal
 * if it is empty or starts with '!'. */
void offline_set_answers(struct str lines);

#endif
