"""The servers that a hub starts or calls. Joined hosts come later, by themselves."""

import os
import sys

from mcp import StdioServerParameters

from ops_assistant.cli.mcp import TOOL_SETS
from ops_assistant.deployment.layout import with_installed_servers
from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.listed import listed_connections
from ops_common.identity import SigningKey
from ops_common.settings import Settings


def hub_connections(settings: Settings, key: SigningKey, installed: bool) -> list[Connection]:
    hosts = with_installed_servers(settings) if installed else settings.fleet.hosts
    own = [] if settings.host_name in hosts else TOOL_SETS
    return [*(_child_server(settings, name, key) for name in own), *listed_connections(hosts, key)]


def _child_server(settings: Settings, name: str, key: SigningKey) -> Connection:
    # -P: a folder called ops_assistant in the current one must not be run instead.
    arguments = ["-P", "-m", "ops_assistant", "mcp", name, f"--hub-key={key.public}"]
    if settings.path:
        arguments.append(f"--config={settings.path}")
    child = StdioServerParameters(command=sys.executable, args=arguments, env=_child_environment())
    return Connection(settings.host_name, name, lambda: child)


def _child_environment() -> dict[str, str]:
    """What a server needs to behave as it would in the hub's place. Keys stay with the hub."""
    passed = ("XDG_", "LANG", "LC_", "TZ", "TMPDIR", "PYTHON", "DBUS_", "SSL_CERT_", "OTEL_")
    return {name: value for name, value in os.environ.items() if name.startswith(passed)}
