"""MCP servers from other vendors. Nothing that they say is trusted, and they get no token."""
