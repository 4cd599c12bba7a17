"""The interface of a service manager, and the facts that it reports."""

from datetime import datetime
from typing import Literal, Protocol

from pydantic import Field

from ops_common.errors import UserError
from ops_common.results import Gap, Model
from ops_common.text import clip
from ops_common.units import short_name

Action = Literal["restart", "reload"]
Effect = Literal["restarts", "reloads", "stops", "starts"]
State = Literal["failed", "restarting", "starting", "stopping", "running", "finished", "stopped"]
"""`restarting` waits to be started again after a crash. `finished` ran to its end, as meant."""


class UnknownServiceError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no service {clip(name, 80)!r}.")


class ActionFailedError(UserError):
    """The manager refused a restart or a reload, or could not finish it."""


class ServiceRow(Model):
    name: str
    state: State
    manager_state: str
    """The manager's own words, such as `active (running)` or `FATAL`."""
    pid: int | None = None
    description: str = ""


class Exit(Model):
    """How a process ended."""

    step: str = "main"
    """`main`, or the setting that ran the process, such as `ExecStartPre`."""
    command: str | None = None
    status: int | None = None
    signal: str | None = None
    meaning: str
    at: datetime | None = None


class StartLimit(Model):
    hit: bool
    """Whether the manager gave up on starting the service."""
    starts: int
    within_seconds: float | None = None


class Limits(Model):
    """None stands for no limit, or one that the manager does not know."""

    open_files: int | None = None
    tasks: int | None = None
    memory_bytes: int | None = None
    cpu_percent: float | None = None
    start_seconds: float | None = None
    watchdog_seconds: float | None = None


class Service(ServiceRow):
    unit: str
    """The manager's one name for the service, whichever alias was asked for."""
    aliases: list[str] = Field(default_factory=list)
    instance: str = ""
    """Changes with every start."""
    started_at: datetime | None = None
    uptime_seconds: float | None = None
    state_since: datetime | None = None
    result: str | None = None
    """systemd's verdict on the last run, such as `exit-code`, `timeout` or `oom-kill`."""
    last_exit: Exit | None = None
    restart_count: int | None = None
    """Automatic restarts since the last start by hand."""
    restart_policy: str | None = None
    start_limit: StartLimit | None = None
    load_problem: str | None = None
    """Why the manager cannot start the service at all, such as `masked`."""
    unmet_conditions: list[str] = Field(default_factory=list)
    status_text: str | None = None
    type: str | None = None
    enabled: str | None = None
    command: str | None = None
    executable: str | None = None
    user: str | None = None
    group: str | None = None
    working_directory: str | None = None
    control_group: str | None = None
    limits: Limits = Field(default_factory=Limits)
    memory_bytes: int | None = None
    tasks: int | None = None
    requires: list[str] = Field(default_factory=list)
    wants: list[str] = Field(default_factory=list)
    conflicts: list[str] = Field(default_factory=list)
    triggered_by: list[str] = Field(default_factory=list)
    """Sockets and timers that start the service on demand."""
    definition_files: list[str] = Field(default_factory=list)
    environment_files: list[str] = Field(default_factory=list)
    """A leading `-` marks one that may be missing."""
    log_files: list[str] = Field(default_factory=list)
    needs_daemon_reload: bool = False
    can_restart: bool = True
    can_reload: bool = False
    host_action: str | None = None
    """What happens to the whole host when the service ends, such as `reboot`."""
    job: str | None = None
    """What the manager is doing to the service, or is about to."""

    @property
    def names(self) -> list[str]:
        return [short_name(name) for name in (self.unit, *self.aliases)]

    @property
    def is_up(self) -> bool:
        return self.state in ("running", "finished")


class Bystander(Model):
    """A unit that an action on another one disturbs."""

    service: Service
    effect: Effect


class Run(Model):
    """What the log holds of one start of a service."""

    lines: list[str]
    seconds: float


class Crash(Model):
    exit: Exit
    run_seconds: float


class LogTail(Model):
    lines: list[str] = Field(default_factory=list)
    """Masked, oldest first."""
    runs: list[Run] = Field(default_factory=list)
    """The latest run and the one before it, where the log tells runs apart."""
    crashes: list[Crash] = Field(default_factory=list)
    """Since the last start by hand, where only the manager's log knows of them."""
    last_at: datetime | None = None
    source: str
    gap: Gap | None = None


class Manager(Protocol):
    async def services(self) -> list[ServiceRow]: ...

    async def describe(self, name: str) -> Service:
        """Takes a name or an alias, never a pattern. Raises `UnknownServiceError`."""

    async def dependencies(self, service: Service) -> list[ServiceRow]:
        """The state of what `service` requires or wants."""

    async def log_tail(self, service: Service) -> LogTail: ...

    async def bystanders(self, service: Service, action: Action) -> list[Bystander]: ...

    async def act(self, service: Service, action: Action) -> None:
        """Return once the job is done, or raise `ActionFailedError`.

        A job that was handed over goes on even if this process dies.
        """

    async def aclose(self) -> None: ...
