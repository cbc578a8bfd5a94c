"""The MCP server: a few tools with which an assistant can do the whole job."""
