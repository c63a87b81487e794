/* The cutting of a log into pieces. Whatever the stored bytes are, the lines are those of the text
 * that the decoders give when read straight through, and threads change nothing. The first byte
 * picks the size of a piece. */
#include "core/base/threads.h"
#include "core/input/decode.h"
#include "core/input/lines.h"
#include "tests/fuzz/fuzz.h"

#define STORED_FILE "stored"
/* A few bytes can expand to gigabytes. The tests of the limits cover that. */
#define MAX_TEXT_BYTES ((size_t)64 * 1024)
#define READ_SIZE 4096
#define MANY_THREADS 3

enum ending { ENDED, CUT, FAILED, TOO_LONG };

static enum ending read_straight(struct str stored, struct buf *text)
{
    struct err err = {0};
    bool foreign;
    struct feed *feed = decode_text(stream_of_memory(stored, SIZE_MAX), &foreign, &err);
    ssize_t got = feed ? 1 : -1;

    while (got > 0 && text->len < MAX_TEXT_BYTES) {
        got = stream_read(&feed->stream, buf_reserve(text, READ_SIZE), READ_SIZE, &err);
        text->len += (size_t)MAX(got, 0);
    }

    enum ending ending = got < 0                         ? FAILED
                         : got > 0                       ? TOO_LONG
                         : stream_was_cut(&feed->stream) ? CUT
                                                         : ENDED;

    stream_free(feed ? &feed->stream : NULL);
    return ending;
}

static void add_lines_of(struct buf *lines, struct str text)
{
    while (text.len) {
        struct str line = fuzz_take_line(&text);
        size_t mark = BYTE_ORDER_MARK.len;

        if (line.len < mark || memcmp(line.at, BYTE_ORDER_MARK.at, mark) != 0)
            mark = 0;
        buf_add(lines, line.at + mark, line.len - mark);
        buf_add_char(lines, '\n');
    }
}

/* A failure's message is the last line. */
static enum ending read_in_pieces(size_t piece_bytes, size_t threads, struct buf *lines)
{
    static atomic_size_t allowed;
    struct log log = fuzz_log_at(STORED_FILE);
    struct line_reader *reader =
        line_reader_new(&log, &(struct line_options){.piece_bytes = piece_bytes});
    struct err err = {0};
    struct str line;
    int rc;

    allowed = threads;
    threads_follow(&allowed);
    while ((rc = line_reader_next(reader, &line, &err)) > 0)
        buf_add(lines, line.at, line.len + 1);

    enum ending ending = !fuzz_succeeded(rc, &err)     ? FAILED
                         : line_reader_was_cut(reader) ? CUT
                                                       : ENDED;

    if (ending == FAILED)
        buf_add_text(lines, err.message);
    line_reader_free(reader);
    log_release(&log);
    return ending;
}

static void compare_with_pieces(struct str text, enum ending ending, size_t piece_bytes)
{
    struct buf expected = {0}, alone = {0}, shared = {0};
    enum ending ending_alone = read_in_pieces(piece_bytes, 1, &alone);

    REQUIRE(read_in_pieces(piece_bytes, MANY_THREADS, &shared) == ending_alone &&
                str_equal(buf_str(&shared), buf_str(&alone)),
            "the number of threads matters");
    add_lines_of(&expected, text);
    /* zstd checks a frame more or less strictly, by how much of it one call is given. */
    if (ending != FAILED && ending_alone != FAILED)
        REQUIRE(ending_alone == ending && str_equal(buf_str(&alone), buf_str(&expected)),
                "the pieces do not add up to the text");
    buf_release(&expected);
    buf_release(&alone);
    buf_release(&shared);
}

void fuzz_one(struct str input)
{
    size_t piece_bytes = 8 + fuzz_take_selector(&input) % 64;
    struct buf text = {0};
    enum ending ending = read_straight(input, &text);

    fuzz_write_file(STORED_FILE, input);
    if (ending != TOO_LONG)
        compare_with_pieces(buf_str(&text), ending, piece_bytes);
    buf_release(&text);
}
