"""Who holds a port, a file or a lock: reported by the status server, and read by the diagnosis."""

from datetime import datetime

from ops_common.results import Model
from ops_common.units import service_of


class Owner(Model):
    pid: int
    name: str
    user: str
    unit: str | None
    """The systemd unit, or the supervisord program."""

    @property
    def service(self) -> str | None:
        return service_of(self.unit)

    def __str__(self) -> str:
        if self.service:
            return f"{self.service} (pid {self.pid}, {self.name})"
        return f"{self.name} (pid {self.pid}, user {self.user})"


class PathFacts(Model):
    """The path that was asked about or, if that does not exist, the nearest folder above it."""

    path: str
    exists: bool
    owner: str
    group: str
    mode: str
    changed_at: datetime
    locked_by: Owner | None
    private_folder: str | None = None
    """The nearest folder above it that other accounts cannot enter, with its owner and mode."""
