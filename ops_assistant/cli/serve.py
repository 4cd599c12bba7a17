import asyncio
import gc
import resource
import signal
import socket
from contextlib import ExitStack, closing, nullcontext

import click
import uvicorn

from ops_assistant.accounts import tokens, users
from ops_assistant.channels.hosts import host_routes
from ops_assistant.channels.mcp import mcp_routes
from ops_assistant.channels.web.app import create_app
from ops_assistant.cli.channels import running_channels
from ops_assistant.cli.connections import hub_connections
from ops_assistant.cli.observing import start_observing
from ops_assistant.cli.options import config_option
from ops_assistant.cli.wiring import build_agent, model_option, with_model
from ops_assistant.conversations.service import Conversations
from ops_assistant.demo.stage import demo_stage, tour
from ops_assistant.fleet.fleet import Fleet
from ops_assistant.fleet.others.toolbox import WithOtherServers
from ops_assistant.hub import Hub
from ops_assistant.hub_key import hub_key_file
from ops_assistant.joining.roster import Roster
from ops_assistant.store.database import Database
from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.retention import keep_pruning
from ops_common.access import Access
from ops_common.background import in_background
from ops_common.errors import UserError
from ops_common.identity import Caller, SigningKey, os_account
from ops_common.link.channels import MAX_FRAME_BYTES
from ops_common.listening import is_loopback, listen, loopback_hosts, url_of
from ops_common.secrets import LateSecret
from ops_common.settings import Settings
from ops_common.urls import is_private_url
from ops_common.watchdog import WatchedServer

MAX_OPEN_FILES = 65_536
# At Python's 700, a question to 1,000 hosts spends two thirds of its time collecting garbage.
# Older generations follow soon after, or ended turns would pile up there.
COLLECTION_THRESHOLDS = (100_000, 0, 0)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8765. 0 picks a free one.")
@click.option("--demo", is_flag=True, help="Manage a few sample services instead of the host's.")
@click.option("--installed", is_flag=True, hidden=True, help="Set by the hub's systemd unit.")
@model_option
@config_option
def serve(
    port: int | None, demo: bool, installed: bool, model: str | None, settings: Settings
) -> None:
    """Run the hub and this machine's three servers, and print a sign-in link."""
    start_observing(settings, "hub")
    # Each host takes a socket, and the usual soft limit is 1,024.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, MAX_OPEN_FILES), most_files))
    gc.set_threshold(*COLLECTION_THRESHOLDS)
    # Ending by an exception, as Ctrl-C does, stops everything that was started.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: signal.raise_signal(signal.SIGINT))
    with ExitStack() as stack:
        address = settings.web.address
        listener = stack.enter_context(listen(address, settings.web.port if port is None else port))
        if not (is_loopback(listener) or is_private_url(settings.web.origin or "")):
            raise UserError(
                f"Other machines can reach {address}, so sign-ins and tokens need TLS. Put a proxy "
                "in front of the hub, and set web.public_url to its https:// address."
            )
        if demo:
            from ops_logs.selection import searched_sources

            settings = stack.enter_context(demo_stage(settings, searched_sources(settings.logs)))
        database = stack.enter_context(closing(Database(settings)))
        try:
            asyncio.run(_serve(with_model(settings, model), database, listener, demo, installed))
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)


async def _serve(
    settings: Settings, database: Database, listener: socket.socket, demo: bool, installed: bool
) -> None:
    secret = LateSecret(hub_key_file(settings))
    key = SigningKey(secret.value)
    access = Access(settings)
    fleet = Fleet(hub_connections(settings, key, installed), key, access)
    roster = Roster(database, fleet)
    toolbox = WithOtherServers(fleet, access)
    conversations = Conversations(build_agent(settings, toolbox), database)
    url = settings.web.origin or url_of(listener)
    hub = Hub(settings, url, access, database, fleet, conversations)
    origins = {url, *(f"http://{host}" for host in loopback_hosts(listener))}
    async with (
        database.peers.running(),
        fleet.running(),
        # The demo must not be able to restart anything on a joined host.
        nullcontext() if demo else roster.running(),
        toolbox.running(),
        conversations.running(),
        running_channels(hub) as hooks,
        in_background(keep_pruning(database, settings.keep_conversations_days), secret.store()),
    ):
        routes = [*hooks, mcp_routes(hub, key, loopback_hosts(listener))]
        if not demo:
            routes.append(host_routes(roster, database, key.public))
        # No access log: a sign-in link's token is in its address.
        config = uvicorn.Config(
            create_app(hub, origins, routes),
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=3,
            ws_max_size=MAX_FRAME_BYTES,
        )
        if not installed:  # Whoever reads the journal could use the link.
            await _welcome(hub, demo)
        await WatchedServer(config).serve([listener])


async def _welcome(hub: Hub, demo: bool) -> None:
    user = os_account()
    try:
        await hub.database.run(users.ensure, user)
        link = await hub.database.run(tokens.create_link, user, hub.url)
    except DatabaseError:
        token = await hub.database.run(hub.spare_links.issue, Caller(user, "web"))
        link = tokens.link_to(hub.url, token)
    click.echo(f"\nSign in as {user} (the link works once, within an hour):\n\n    {link}\n")
    if demo:
        click.echo(tour(hub.settings))
