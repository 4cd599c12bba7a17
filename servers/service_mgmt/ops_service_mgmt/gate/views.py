"""Operations as tools return them."""

from datetime import datetime
from typing import Literal, cast

from pydantic import Field

from ops_common.results import Model, Result
from ops_service_mgmt.gate.operation import UNDER_WAY, WAITING, Actor, Operation, State
from ops_service_mgmt.gate.people import has_say
from ops_service_mgmt.host import Host
from ops_service_mgmt.managers.base import Action

Outcome = Literal[
    "restarted", "reloaded", "unhealthy", "failed", "declined", "pending_approval", "in_progress"
]


class OperationRow(Model):
    operation_id: str
    outcome: Outcome
    """`declined` also covers a request that expired or was denied; `state` tells them apart."""
    state: State
    message: str
    action: Action
    host: str
    service: str
    requester: str
    reason: str
    summary: str | None
    """In a list, only while the operation waits."""
    second_approver: bool
    may_decide: bool
    """Whether the caller could approve it now."""
    may_decline: bool
    decided_by: str | None
    created_at: datetime
    expires_at: datetime
    finished_at: datetime | None
    old_pid: int | None
    new_pid: int | None


class OperationResult(OperationRow):
    last_log_lines: list[str] = Field(default_factory=list)
    """Where it went wrong, for a caller who may read the service."""


class OperationList(Result):
    operations: list[OperationRow]
    next_cursor: str | None = None


def result_for(host: Host, viewer: Actor, operation: Operation) -> OperationResult:
    may_read = host.may(viewer.caller, "read", operation.unit)
    return OperationResult(
        **dict(row_for(host, viewer, operation)) | {"summary": operation.summary},
        last_log_lines=operation.last_log_lines if may_read else [],
    )


def row_for(host: Host, viewer: Actor, operation: Operation) -> OperationRow:
    waits = operation.state in WAITING
    shown = {key: value for key, value in operation if key in OperationRow.model_fields}
    return OperationRow(
        **shown
        | {"requester": operation.requester.user, "summary": operation.summary if waits else None},
        operation_id=operation.id,
        outcome=_outcome(operation.state),
        may_decide=waits and has_say(host, viewer, operation, yes=True),
        may_decline=waits and has_say(host, viewer, operation, yes=False),
    )


def _outcome(state: State) -> Outcome:
    if state in WAITING:
        return "pending_approval"
    if state in UNDER_WAY:
        return "in_progress"
    return "declined" if state in ("expired", "denied") else cast("Outcome", state)
