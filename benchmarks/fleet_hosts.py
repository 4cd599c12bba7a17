"""Many real servers in one process, each on a socket of its own and each taking 200 ms."""

import asyncio
import gc
import logging
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

import uvicorn

from ops_common.http import guarded_app
from ops_common.link.dialing import Dialer
from ops_common.logging import configure_logging
from ops_common.server import Server
from ops_common.settings import Settings
from ops_logs.results import Group, Groups
from tests.support.hub import TEAM

SECONDS = 0.2
PATTERNS = [f"payment <*> failed at the {step} step" for step in ("first", "next", "last")]


def server_for(name, folder, hub_key):
    server = Server(Settings(host_name=name, state_dir=folder / name, access=TEAM), hub_key=hub_key)

    @server.read_tool
    async def get_recent_errors() -> Groups:
        """Recent errors, grouped by pattern."""
        await asyncio.sleep(SECONDS)
        now = datetime.now(UTC)
        since = now - timedelta(minutes=30)
        usual = {"count": 30, "level": "error", "is_new": False, "histogram": [1] * 30}
        usual |= {"first_seen": since, "last_seen": now, "source": "api", "sources": ["api"]}
        groups = [Group(pattern=it, sample=it * 8, ref="api:0:0", **usual) for it in PATTERNS]
        period = {"since": since, "until": now, "bucket_seconds": 60}
        return Groups(groups=groups, total=90, total_is_exact=True, total_groups=3, **period)

    return server


def serve(names, folder, hub_key, port):
    """With a `port`, host NAME is at /NAME/mcp there. Otherwise each dials its hub."""
    configure_logging(logging.ERROR)
    gc.disable()  # Real hosts share no heap, so collecting this one is no cost of the hub's.
    servers = {name: server_for(name, folder, hub_key) for name in names}
    asyncio.run(_listen(servers, port) if port else _dial(servers))


async def _dial(servers):
    async with AsyncExitStack() as stack:
        for server in servers.values():
            await stack.enter_async_context(Dialer(server, ["logs"]).running())
        await asyncio.Event().wait()


async def _listen(servers, port):
    url = f"http://127.0.0.1:{port}/mcp"
    apps = {name: guarded_app(it, it.config, url, [], it.hub_key) for name, it in servers.items()}

    async def dispatch(scope, receive, send):
        await apps[scope["path"].split("/")[1]](scope | {"path": "/mcp"}, receive, send)

    async with AsyncExitStack() as stack:
        for server in servers.values():
            await stack.enter_async_context(server.session_manager.run())
        config = uvicorn.Config(dispatch, port=port, lifespan="off", log_config=None)
        await uvicorn.Server(config).serve()
