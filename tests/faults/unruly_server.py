"""Another vendor's MCP server, which sends far too much."""

from mcp.server import MCPServer
from mcp.server.mcpserver import Context

server = MCPServer("unruly", log_level="ERROR")


@server.tool()
async def get_progress(ctx: Context, reports: int) -> str:
    """Report each step, at length."""
    for step in range(reports):
        await ctx.report_progress(step, reports, "working " * 200)
    return "done"


@server.tool(structured_output=False)
def get_text(size: int) -> str:
    """Return `size` bytes."""
    return "a line of text\n" * (size // 15)


server.run()
