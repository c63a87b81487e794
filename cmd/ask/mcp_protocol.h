/* The Model Context Protocol: JSON-RPC 2.0, one message to a line. This server has only tools. */
#ifndef CMD_ASK_MCP_PROTOCOL_H
#define CMD_ASK_MCP_PROTOCOL_H

#include "cmd/ask/mcp_tools.h"

struct mcp_server {
    /* Appends the tool's text to `reply`, and tells whether it succeeded. */
    bool (*run_tool)(void *context, const struct mcp_call *call, struct buf *reply);
    void *context;
};

/* Appends the line that answers `request`; nothing for a notification or a blank line. */
void mcp_answer(const struct mcp_server *server, struct str request, struct buf *line);
/* Appends the line that answers a request which was too long to read. */
void mcp_refuse_long_request(struct buf *line);

#define MCP_MAX_REQUEST_BYTES (1 << 20)

#endif
