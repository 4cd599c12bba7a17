"""The service server's tools: look at services, and restart one through the gate."""

from contextlib import aclosing

from ops_common.server import Server
from ops_service_mgmt import service_tools
from ops_service_mgmt.host import Host


def register(server: Server) -> None:
    host = Host(server.config, server.access)
    server.lifespans.append(lambda: aclosing(host))
    service_tools.register(server, host)
