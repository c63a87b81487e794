/* The linker puts these in place of the functions through which a request could leave. */
#include "core/input/remote/transfer.h"
#include "tests/fuzz/fuzz.h"

struct transfer {
    struct http_answer answer;
    struct str body;
};

struct transfer *offline_start(struct transfer_request *request,
                               struct err *err) __asm__("__wrap_transfer_start");
enum transfer_result offline_next(struct transfer *transfer, struct str *bytes,
                                  struct err *err) __asm__("__wrap_transfer_next");
const struct http_answer *
offline_answer(const struct transfer *transfer) __asm__("__wrap_transfer_answer");
void offline_free(struct transfer *transfer) __asm__("__wrap_transfer_free");

static struct str answers;

void offline_set_answers(struct str lines)
{
    answers = lines;
}

struct transfer *offline_start(struct transfer_request *request, struct err *err)
{
    (void)err;
    REQUIRE(answers.at, "an input led to a request for %s", buf_text(&request->url));

    struct transfer *transfer = xcalloc(1, sizeof *transfer);
    struct str line = fuzz_take_line(&answers);
    bool is_refusal = !line.len || line.at[0] == '!';

    transfer->answer.status = is_refusal ? HTTP_BAD_REQUEST : HTTP_OK;
    transfer->body = line;
    return transfer;
}

enum transfer_result offline_next(struct transfer *transfer, struct str *bytes, struct err *err)
{
    (void)err;
    if (!transfer->body.len)
        return TRANSFER_DONE;
    *bytes = transfer->body;
    transfer->body.len = 0;
    return TRANSFER_DATA;
}

const struct http_answer *offline_answer(const struct transfer *transfer)
{
    return &transfer->answer;
}

void offline_free(struct transfer *transfer)
{
    free(transfer);
}
