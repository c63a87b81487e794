/* Requests to the MCP server, one to a line. The tools are the real ones, on an empty store. */
#include "cmd/ask/mcp_protocol.h"
#include "tests/fuzz/fuzz.h"

#define MAX_SQLITE_STEPS 20000
#define MAX_VALUE_BYTES 65536

static int interrupt(void *context)
{
    (void)context;
    return 1;
}

/* The server limits a call by running it in a process of its own; here SQLite's limits stand in. */
static bool run_tool(void *context, const struct mcp_call *call, struct buf *reply)
{
    static struct store store;
    char text[4096];
    struct mcp_workplace at = {&store, &(struct diff_options){0}, ".",
                               fmemopen(text, sizeof text, "w")};
    struct err err = {0};

    (void)context;
    if (!store.directory) {
        REQUIRE(store_open_to_read(&store, ".", &err) == 0, "%s", err.message);
        sqlite3_limit(store.db.connection, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
        sqlite3_progress_handler(store.db.connection, MAX_SQLITE_STEPS, interrupt, NULL);
    }

    bool succeeded = fuzz_succeeded(call->tool->run(&at, call->arguments, &err), &err);

    REQUIRE(database_run(&store.db,
                         database_prepare(&store.db, "SELECT 1 FROM applications", "")) == NO_VALUE,
            "a tool added a run");
    fflush(at.out);
    buf_add(reply, text, (size_t)MIN(MAX(ftell(at.out), 0), (long)sizeof text));
    fclose(at.out);
    if (store.db.has_failed)
        store_close(&store);
    return succeeded;
}

void fuzz_one(struct str input)
{
    struct buf line = {0};

    while (input.len) {
        buf_reset(&line);
        mcp_answer(&(struct mcp_server){run_tool, NULL}, fuzz_take_line(&input), &line);
        if (!line.len)
            continue;

        json_t *reply = json_loadb(line.data, line.len, 0, NULL);
        const json_t *first = json_is_array(reply) ? json_array_get(reply, 0) : reply;

        REQUIRE(memchr(line.data, '\n', line.len) == line.data + line.len - 1, "not one line");
        REQUIRE(json_object_get(first, "id") &&
                    !json_object_get(first, "result") != !json_object_get(first, "error"),
                "not a reply: %s", buf_text(&line));
        json_decref(reply);
    }
    buf_release(&line);
}
