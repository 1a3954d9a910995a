"""The MCP server: the use cases as tools for an agent, which is trusted less than the user."""
