"""Makes a new operation out of a plan."""

import secrets
import shlex
import shutil
from datetime import UTC, datetime, timedelta

from ops_common import program
from ops_service_mgmt.gate.operation import Actor, Operation
from ops_service_mgmt.gate.plan import Plan
from ops_service_mgmt.gate.summary import summarise
from ops_service_mgmt.host import Host

_ESSENTIALS = (
    "state",
    "requester",
    "action",
    "targets",
    "also_starts",
    "second_approver",
    "old_instance",
    "old_state",
    "old_job",
    "earlier_actions",
)


def draft(
    host: Host, actor: Actor, plan: Plan, reason: str, earlier_actions: int, *, in_client: bool
) -> Operation:
    settings, service, now = host.access.settings().services, plan.service, datetime.now(UTC)
    seconds = settings.confirm_seconds if in_client else settings.approval_seconds
    operation = Operation(
        id=secrets.token_hex(6),
        state="asked",
        message=f"{actor.user} is asked to confirm a {plan.action} of {service.name}.",
        action=plan.action,
        host=host.name,
        service=service.name,
        targets=plan.targets,
        also_starts=plan.also_starts,
        requester=actor,
        reason=reason,
        summary=summarise(host, plan, actor, reason),
        second_approver=plan.second_approver,
        created_at=now,
        expires_at=now + timedelta(seconds=seconds),
        old_instance=service.instance,
        old_pid=service.pid,
        old_state=service.state,
        old_job=service.job,
        earlier_actions=earlier_actions,
    )
    if in_client:
        return operation
    message = how_to_approve(host, operation, "Nothing was done yet: the")
    return operation.model_copy(update={"state": "pending_approval", "message": message})


def how_to_approve(host: Host, operation: Operation, lead: str) -> str:
    path = host.config.path
    command = [_program(), "approve", operation.id, *([f"--config={path}"] if path else [])]
    who = "a second person" if operation.second_approver else "a person"
    return (
        f"{lead} {operation.action} of {operation.subject} waits for {who} to approve it, on the "
        f"hub's approvals page or with `{shlex.join(command)}` in a terminal on {host.name}."
    )


def _program() -> str:
    # A client starts a server by its full path, from an environment that need not be on PATH.
    own = program.own_path()
    return str(own) if own.exists() and not shutil.which(program.NAME) else program.NAME


def same_request(one: Operation, other: Operation) -> bool:
    return all(getattr(one, key) == getattr(other, key) for key in _ESSENTIALS)
