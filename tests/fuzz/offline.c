/* The linker puts these in place of the two functions through which a request could leave. */
#include "core/input/remote/transfer.h"
#include "tests/fuzz/fuzz.h"

json_t *answer_from_memory(const char *url, struct http_answer *answer,
                           struct err *err) __asm__("__wrap_http_get_json");
struct transfer *refuse_transfer(const struct http_request *request,
                                 struct err *err) __asm__("__wrap_transfer_new");

static struct str answers = {"", 0};

void offline_set_answers(struct str lines)
{
    answers = lines;
}

json_t *answer_from_memory(const char *url, struct http_answer *answer, struct err *err)
{
    struct str line = fuzz_take_line(&answers);
    json_t *value = json_loadb(line.at, line.len, 0, NULL);

    *answer = (struct http_answer){.status = value ? HTTP_OK : HTTP_BAD_REQUEST};
    if (!value)
        err_describe(err, "no JSON at %s", url);
    return value;
}

struct transfer *refuse_transfer(const struct http_request *request, struct err *err)
{
    (void)err;
    fuzz_fail("an input led to a request for %s", request->url);
}
