"""Where the installed parts live. The files in systemd/ say the same."""

from pathlib import Path

from ops_common.settings import Part, Settings
from ops_common.settings.fleet import ListedHost

SETTINGS = Path("/etc/ops-assistant/config.yaml")
STATE_DIR = Path("/var/lib/ops-assistant")
UNITS = Path("/etc/systemd/system")
GROUP = "ops-assistant"
# Below 1024, so that no user can take a stopped server's port and collect the hub's tokens.
PORTS: dict[Part, int] = {"status": 291, "logs": 292, "service": 293}


def unit_of(part: Part) -> str:
    return f"ops-assistant-{part}.service"


def account_of(part: Part) -> str:
    return f"ops-{part}"


def parts_for(settings: Settings) -> list[Part]:
    """A host that trusts another machine's hub gets no hub of its own."""
    return [*PORTS] if settings.auth.hub_key else [*PORTS, "hub"]


def with_installed_servers(settings: Settings) -> dict[str, ListedHost]:
    """The listed hosts, and this machine under its units unless it is listed."""
    urls = tuple(f"http://127.0.0.1:{port}/mcp" for port in PORTS.values())
    return {settings.host_name: ListedHost(url=urls)} | settings.fleet.hosts
