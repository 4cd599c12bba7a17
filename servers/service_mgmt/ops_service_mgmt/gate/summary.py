"""Writes what a person reads before they confirm."""

import json
from collections.abc import Iterator
from hashlib import sha256

from ops_common.redaction import mask_command
from ops_common.words import duration, listing
from ops_service_mgmt.gate.operation import Actor, Operation
from ops_service_mgmt.gate.plan import Plan
from ops_service_mgmt.host import Host
from ops_service_mgmt.managers.base import Service
from ops_service_mgmt.text import unbroken

MAX_NAMES = 100


def summarise(host: Host, plan: Plan, requester: Actor, reason: str) -> str:
    question = f"{plan.action.title()} {plan.service.name} on {host.name}?"
    facts = [
        *_facts(host, plan, requester),
        *(("Warning", warning) for warning in _warnings(host, plan)),
        # Last and in quotes: these are the only words that the requester chose.
        ("Reason", json.dumps(reason, ensure_ascii=False) if reason else "none given"),
    ]
    lines = [question, *(f"{label}: {value}" for label, value in facts)]
    return "\n".join(map(unbroken, lines))  # No value, such as a user's name, can add a line.


def fingerprint(operation: Operation) -> str:
    """Equal for two questions that differ in nothing but the time that has passed."""
    lines = [line for line in operation.summary.splitlines() if not line.startswith("Uptime: ")]
    run = [operation.old_instance, operation.old_pid, operation.old_job, operation.earlier_actions]
    return sha256(json.dumps([run, lines]).encode()).hexdigest()


def _facts(host: Host, plan: Plan, requester: Actor) -> Iterator[tuple[str, str]]:
    service = plan.service
    yield "Requested by", f"{requester.user} (via {requester.caller.via})"
    yield "Host", host.name
    described = service.description not in ("", service.unit)
    yield "Service", service.unit + (f" ({service.description})" if described else "")
    yield "State", _state(service)
    uptime = service.uptime_seconds
    yield "Uptime", "not running" if uptime is None else duration(uptime)
    for effect in (plan.parts[0].effect, "stops"):
        names = [part.service.name for part in plan.parts[1:] if part.effect == effect]
        if names or effect != "stops":
            yield f"Also {effect}", _listed(sorted(names))
    if plan.also_starts:
        yield "Also starts", _listed(plan.also_starts)
    if service.start_limit and service.start_limit.hit:
        yield "Start limit", f"hit at {service.start_limit.starts} starts; it will be reset first"
    for part in plan.checks:
        yield "Check passed", mask_command(part.settings.check_command)
    if plan.second_approver:
        yield "Approval", "a second person must agree"


def _listed(names: list[str]) -> str:
    return listing(names, MAX_NAMES) or "nothing"


def _state(service: Service) -> str:
    if service.pid:
        return f"{service.state}, pid {service.pid}"
    if service.last_exit and service.state in ("failed", "restarting"):
        return f"{service.state}; it {service.last_exit.meaning}"
    return "stopped; this starts it" if service.state == "stopped" else service.state


def _warnings(host: Host, plan: Plan) -> Iterator[str]:
    for part in plan.parts:
        if part.why_vital:
            yield f"{part.service.name} is vital: {part.why_vital}"
    if plan.service.needs_daemon_reload:
        yield "its unit file changed, but the old one applies until systemctl daemon-reload"
    if host.access.problem:
        yield "the settings on disk are broken, so older rules apply"
