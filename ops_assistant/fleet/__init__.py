"""MCP connections to the servers, and the catalogue of their tools."""
