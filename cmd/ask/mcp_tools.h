/* The tools of `sparkprof mcp`. Each prints what a command would. */
#ifndef CMD_ASK_MCP_TOOLS_H
#define CMD_ASK_MCP_TOOLS_H

#include "core/fleet/diff/diff.h"

#define MCP_MAX_PARAMETERS 2

/* Each is a string. */
struct mcp_parameter {
    const char *name, *meaning;
    bool is_optional;
};

struct mcp_call {
    const struct mcp_tool *tool;
    const char *arguments[MCP_MAX_PARAMETERS]; /* in the parameters' order; NULL if left out */
};

/* What a tool works with. */
struct mcp_workplace {
    struct store *store;
    const struct diff_options *diff;
    const char *scratch_directory;
    FILE *out;
};

struct mcp_tool {
    const char *name, *meaning;
    int (*run)(const struct mcp_workplace *at, const char *const *arguments, struct err *err);
    struct mcp_parameter parameters[MCP_MAX_PARAMETERS];
};

extern const struct mcp_tool mcp_tools[];
extern const size_t mcp_tools_len;

#endif
