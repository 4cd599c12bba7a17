"""The record of one restart or reload, and the states that it passes through."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from ops_common.identity import Caller
from ops_common.results import Model
from ops_service_mgmt.managers.base import Action, Effect
from ops_service_mgmt.managers.base import State as ServiceState

State = Literal[
    "asked",  # A client shows the question to the requester.
    "pending_approval",  # It waits for `ops-assistant approve` or the hub.
    "approved",  # The yes is used up, and everything is being checked again.
    "acting",  # Recorded before the manager is called.
    "watching",
    "restarted",
    "reloaded",
    "unhealthy",
    "failed",
    "declined",
    "expired",
    "denied",
]

WAITING: tuple[State, ...] = ("asked", "pending_approval")
UNDER_WAY: tuple[State, ...] = ("approved", "acting", "watching")

# No path leads back, so nothing is confirmed or done twice.
NEXT_STATES: dict[State, tuple[State, ...]] = {
    "asked": ("pending_approval", "approved", "declined", "expired", "denied"),
    "pending_approval": ("approved", "declined", "expired", "denied"),
    "approved": ("acting", "denied", "failed"),
    "acting": ("watching", "failed"),
    "watching": ("restarted", "reloaded", "unhealthy"),
}


class Actor(Model):
    """Someone who asks for an operation or decides on one."""

    caller: Caller
    client: str | None = None
    """What the MCP client calls itself."""
    accounts: tuple[str, ...] = ()
    """Other OS accounts that the same person is using, through sudo or su."""

    @property
    def user(self) -> str:
        return self.caller.user


class Target(Model):
    """A unit that an operation disturbs."""

    unit: str
    effect: Effect
    vital: bool
    """Whether a rule has to name it."""


class Operation(Model):
    id: str
    state: State
    message: str
    """One sentence about the present state, for people."""
    action: Action
    host: str
    service: str
    targets: list[Target]
    """The service itself comes first."""
    also_starts: list[str]
    requester: Actor
    reason: str
    summary: str
    second_approver: bool
    created_at: datetime
    expires_at: datetime
    decided_by: str | None = None
    acted_at: datetime | None = None
    watched_since: datetime | None = None
    finished_at: datetime | None = None
    old_instance: str
    old_pid: int | None
    old_state: ServiceState
    old_job: str | None
    earlier_actions: int
    """How many operations had acted on the service. A reload leaves no other trace."""
    new_instance: str | None = None
    new_pid: int | None = None
    last_log_lines: list[str] = Field(default_factory=list)

    @property
    def unit(self) -> str:
        return self.targets[0].unit

    @property
    def overdue(self) -> bool:
        return self.expires_at <= datetime.now(UTC)

    @property
    def subject(self) -> str:
        return f"{self.service} on {self.host}"
