#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/outfile.h"
#include "core/table/row_json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *scratch_directory, *first_directory;

void fuzz_fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

bool fuzz_succeeded(int rc, struct err *err)
{
    REQUIRE(rc >= 0 || err->message[0], "a failure without a message");
    err->message[0] = '\0';
    return rc >= 0;
}

unsigned fuzz_take_selector(struct str *input)
{
    if (!input->len)
        return 0;
    input->len--;
    return (unsigned char)*input->at++;
}

struct str fuzz_take_line(struct str *rest)
{
    const char *end = rest->at + rest->len, *newline = memchr(rest->at, '\n', rest->len);
    struct str line = str_between(rest->at, newline ? newline : end);

    *rest = str_between(newline ? newline + 1 : end, end);
    return line;
}

void fuzz_write_file(const char *path, struct str bytes)
{
    struct outfile out;
    struct err err;

    outfile_init(&out, ".", path, OUTFILE_STAGED);
    buf_add_str(&out.buf, bytes);
    REQUIRE(outfile_commit(&out, &err) == 0, "%s", err.message);
}

struct log fuzz_log_at(const char *path)
{
    struct log log = {.address = xstrdup(path), .named = true};

    VEC_PUSH(log.parts, (struct log_part){.address = xstrdup(path)});
    return log;
}

static void abort_for_lack_of_memory(void)
{
    fuzz_fail("out of memory");
}

static void set_up(void)
{
    first_directory = get_current_dir_name();
    scratch_directory =
        xasprintf("%s/sparkprof-fuzz-%ld", text_or(getenv("TMPDIR"), "/tmp"), (long)getpid());
    alloc_on_failure(abort_for_lack_of_memory);
    json_use_checked_allocation();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct err err;

    if (!scratch_directory)
        set_up();
    REQUIRE(directory_make(scratch_directory, &err) == 0, "%s", err.message);
    REQUIRE(chdir(scratch_directory) == 0, "cannot enter '%s'", scratch_directory);
    fuzz_one((struct str){(const char *)data, size});
    REQUIRE(chdir(first_directory) == 0, "cannot return to '%s'", first_directory);
    REQUIRE(tree_remove(scratch_directory, &err) == 0, "%s", err.message);
    return 0;
}
