"""Tells systemd when an HTTP server is ready, and that its event loop still turns."""

import os
import socket
from contextlib import suppress

import uvicorn

from ops_common.shield import shield

TICKS_PER_SECOND = 10


class WatchedServer(uvicorn.Server):
    """A uvicorn server that reports to a unit of `Type=notify`, and cuts no restart short."""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        _notify(b"READY=1")

    async def on_tick(self, counter: int) -> bool:
        if counter % TICKS_PER_SECOND == 0:
            _notify(b"WATCHDOG=1")
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        _notify(b"STOPPING=1")
        await shield.close()
        await super().shutdown(sockets)


def _notify(state: bytes) -> None:
    """See sd_notify(3). A systemd that is too busy to listen must not stall the server."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, suppress(OSError):
            systemd.settimeout(1)
            systemd.sendto(state, "\0" + address[1:] if address[0] == "@" else address)
