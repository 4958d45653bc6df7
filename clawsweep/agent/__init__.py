"""Working from inside a coding agent: the MCP server and the skill."""
