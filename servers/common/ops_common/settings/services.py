from typing import Literal

from pydantic import Field

from ops_common.settings.base import Section


class UnitSettings(Section):
    health_url: str | None = None
    """An address that answers while the service is healthy."""


class ServiceSettings(Section):
    manager: Literal["systemd", "supervisor"] = "systemd"
    """What runs this host's services."""
    supervisor_url: str = "unix:///var/run/supervisor.sock"
    """Where supervisord listens: `unix:///PATH` or `http://HOST:PORT`."""
    units: dict[str, UnitSettings] = Field(default_factory=dict)
    """Details by service name."""
