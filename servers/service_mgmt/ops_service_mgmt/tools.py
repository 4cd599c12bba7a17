"""The service server's tools: look at services, and restart one through the gate."""

from contextlib import aclosing, suppress

import anyio

from ops_common.background import in_background
from ops_common.server import Server
from ops_service_mgmt import record_tools, restart_tools, service_tools
from ops_service_mgmt.gate.database import RecordError
from ops_service_mgmt.gate.gate import Gate
from ops_service_mgmt.gate.watch import POLL_SECONDS
from ops_service_mgmt.host import Host


def register(server: Server) -> None:
    host = Host(server.config, server.access)
    gate = Gate(host)
    server.lifespans += [lambda: aclosing(host), lambda: in_background(_settle(gate))]
    service_tools.register(server, host)
    restart_tools.register(server, gate)
    record_tools.register(server, gate)


async def _settle(gate: Gate) -> None:
    """Settle what a process that died left behind."""
    with suppress(RecordError):  # The first tool that needs the record will say so.
        while await gate.settle():  # noqa: ASYNC110 - only the manager knows when.
            await anyio.sleep(POLL_SECONDS)
