#include "core/wire/wire.h"
#include "tests/unit/unit.h"

#define MESSAGES 200

static struct message nth_message(int n)
{
    static const char text[] = "a text\nwith a line end, \0 and a NUL";

    return (struct message){
        n % (MESSAGE_UNWRITABLE + 1), n % 2 ? n : INT64_MIN, {text, (size_t)n % sizeof text}};
}

TEST_ROUNDS(messages_survive_any_chunking, 8)
{
    struct buf sent = {0};
    struct inbox inbox = {0};
    struct message got;
    uint64_t seed = (uint64_t)row;
    int received = 0;

    for (int n = 0; n < MESSAGES; n++)
        wire_add(&sent, nth_message(n));
    for (size_t at = 0, len; at < sent.len; at += len) {
        len = 1 + unit_random(&seed) % (1U << row);
        buf_add(&inbox.bytes, sent.data + at, MIN(len, sent.len - at));
        while (wire_take(&inbox, &got)) {
            struct message want = nth_message(received++);

            ck_assert(got.kind == want.kind && got.number == want.number);
            ck_assert(str_equal(got.text, want.text));
        }
    }
    ck_assert_int_eq(received, MESSAGES);
    ck_assert_uint_eq(inbox.bytes.len, 0);
    buf_release(&inbox.bytes);
    buf_release(&sent);
}
