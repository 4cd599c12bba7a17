"""A fleet of one real MCP server whose `get_disk_usage` never returns."""

import asyncio
from contextlib import asynccontextmanager

from mcp.server.mcpserver import Context

from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.fleet import Fleet
from ops_common.access import Access
from ops_common.identity import SigningKey
from ops_common.server import Server
from ops_common.settings import Settings


@asynccontextmanager
async def slow_fleet():
    key = SigningKey(b"k" * 32)
    settings = Settings(host_name="web-1", access={"rules": [{"who": "*", "allow": "read"}]})
    server = Server(settings, hub_key=key.public)

    @server.read_tool
    async def get_disk_usage(ctx: Context) -> str:
        """Wait."""
        await ctx.report_progress(0, message="waiting")
        await asyncio.Event().wait()

    fleet = Fleet([Connection("web-1", "status", lambda: server)], key, Access(settings))
    async with fleet.running():
        yield fleet
