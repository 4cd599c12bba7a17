from functools import partial
from importlib import import_module
from pathlib import Path

import anyio
import click

from ops_assistant.cli.observing import start_observing
from ops_assistant.cli.options import config_option
from ops_common.identity import Caller, os_account
from ops_common.server import Server
from ops_common.settings import Settings
from ops_common.stdio import serve_stdio

TOOL_SETS = {
    "status": "ops_status.tools",
    "logs": "ops_logs.tools",
    "service": "ops_service_mgmt.tools",
}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def build_server(
    settings: Settings, names: list[str], *, owner: Caller | None = None, hub_key: str | None = None
) -> Server:
    server = Server(settings, owner=owner, hub_key=hub_key)
    for name in dict.fromkeys(names):
        import_module(TOOL_SETS[name]).register(server)
    return server


@click.command()
@click.argument("servers", nargs=-1, required=True, type=click.Choice(list(TOOL_SETS)))
@click.option("--http", metavar="ADDRESS:PORT", help="Serve Streamable HTTP instead of stdio.")
@click.option("--public-url", metavar="URL", help="The https:// address that clients use.")
@click.option("--tls-cert", type=_FILE, help="End TLS here, instead of in a proxy.")
@click.option("--tls-key", type=_FILE, help="The certificate's key, if it is a file of its own.")
@click.option("--dial", is_flag=True, help="Serve the hub that this host joined, instead of stdio.")
@click.option("--hub-key", hidden=True, help="Set by a hub that starts this server.")
@config_option
def mcp(
    servers: list[str],
    http: str | None,
    public_url: str | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    dial: bool,
    hub_key: str | None,
    settings: Settings,
) -> None:
    """Run one or more of the MCP servers, as one server with all their tools."""
    if ((public_url or tls_cert) and not http) or (tls_key and not tls_cert):
        raise click.UsageError("TLS options need --http, and --tls-key needs --tls-cert.")
    start_observing(settings, "-".join(servers))
    owner = None if http or dial or hub_key else Caller(os_account(), via="stdio")
    server = build_server(settings, servers, owner=owner, hub_key=hub_key)
    if dial:
        from ops_common.link.dialing import Dialer

        server.lifespans.append(Dialer(server, servers).running)
    if http is None:
        anyio.run(server.run_lifespans_alone if dial else partial(serve_stdio, server))
        return

    from ops_common.http import Endpoint, serve_http

    address, _, port = http.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise click.BadParameter("use ADDRESS:PORT, such as 127.0.0.1:8770", param_hint="--http")
    address = address.strip("[]") or "127.0.0.1"
    anyio.run(serve_http, server, Endpoint(address, int(port), public_url, tls_cert, tls_key))
