"""Connections to the hosts that the settings list, by URL or by command."""

import os
import ssl
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

import httpx2
from mcp import StdioServerParameters

from ops_assistant.fleet.connection import Connection, Target
from ops_assistant.fleet.http import http_transport
from ops_common.errors import UserError
from ops_common.identity import Caller, SigningKey
from ops_common.settings.fleet import ListedHost

# This token only opens the door. Each call carries another, which names the user.
THE_HUB = Caller("hub:", via="hub")


def listed_connections(hosts: Mapping[str, ListedHost], key: SigningKey) -> list[Connection]:
    connections = []
    for name, host in hosts.items():
        if host.command:
            connections.append(Connection(name, host.command[0], partial(_command, host.command)))
        connections += (
            Connection(name, _short(url), partial(_http, name, url, host.ca_file, key))
            for url in host.url
        )
    return connections


def _short(url: str) -> str:
    """Enough to tell a host's servers apart in a message."""
    return url.partition("://")[2].rpartition("@")[2].removesuffix("/mcp")


def _command(words: tuple[str, ...]) -> StdioServerParameters:
    agent = {name: value for name, value in os.environ.items() if name == "SSH_AUTH_SOCK"}
    return StdioServerParameters(command=words[0], args=list(words[1:]), env=agent)


def _http(host: str, url: str, ca_file: Path | None, key: SigningKey) -> Target:
    async def sign(request: httpx2.Request) -> None:
        request.headers["Authorization"] = f"Bearer {key.vouch_for(THE_HUB, host)}"

    if_refused = (
        f"it refused the hub's token. There, set host_name to {host} and auth.hub_key to "
        f"{key.public}, and check the clock."
    )
    return http_transport(url, if_refused, [sign], verify=_trust(ca_file))


@cache
def _trust(ca_file: Path | None) -> ssl.SSLContext:
    """Shared, since loading the system's certificates takes longer than connecting."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise UserError(f"its ca_file {ca_file} cannot be used: {error}.") from error
