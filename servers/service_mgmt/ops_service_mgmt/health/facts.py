"""Gathers everything that is known about one service."""

import asyncio
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from ops_common.clues import Condition
from ops_common.clues.startup import EARLY_SECONDS
from ops_common.results import Coverage, Finding, Model, Result
from ops_common.settings.services import UnitSettings
from ops_service_mgmt.health.definition import Definition
from ops_service_mgmt.health.probe import Probe, probe_of
from ops_service_mgmt.managers.base import LogTail, Manager, Service, ServiceRow
from ops_service_mgmt.managers.supervisor_log import SPAWN_REFUSED
from ops_service_mgmt.managers.systemd_log import ended_unasked, remembered

RECENT_SECONDS = 300


class ChangedFile(Model):
    path: str
    modified_at: datetime


class ServiceHealth(Result, Service):
    healthy: bool = False
    condition: Condition = "idle"
    findings: list[Finding] = Field(default_factory=list)
    failed_dependencies: list[ServiceRow] = Field(default_factory=list)
    settings_files: list[str] = Field(default_factory=list)
    changed_since_start: list[ChangedFile] = Field(default_factory=list)
    directives: dict[str, str] = Field(default_factory=dict)
    """Those lines of its unit file that set up files and a sandbox."""
    named_ports: list[int] = Field(default_factory=list)
    """Ports that its command, its settings and its health probe mention."""
    probe: Probe | None = None
    renewed_certificate: str | None = None
    """A valid certificate on disk, where the one that it serves has expired."""
    last_log_lines: list[str] = Field(default_factory=list)
    """Of the latest run where the log tells runs apart. Masked, oldest first."""
    last_log_at: datetime | None = None
    last_run_seconds: float | None = None
    """How long the last run that has ended went on."""
    previous_log_lines: list[str] = Field(default_factory=list)
    """Of the run before an automatic restart."""


async def gather_facts(manager: Manager, service: Service, settings: UnitSettings) -> ServiceHealth:
    dependencies, answer, definition = await asyncio.gather(
        manager.dependencies(service),
        probe_of(settings),
        asyncio.to_thread(Definition, service, settings.health_url),
    )
    # After the probe, which may make the service log what is wrong.
    tail = await manager.log_tail(service)
    lines = tail.runs[0].lines if tail.runs else tail.lines
    restarted = service.restart_count and service.state in ("running", "starting")
    ended = next(iter(tail.runs[1:] if restarted else tail.runs), None)
    seconds = ended.seconds if ended and (restarted or not service.pid) else None
    seconds = tail.crashes[-1].run_seconds if tail.crashes else seconds
    previous = ended.lines if ended and restarted else []
    read = [f"state of {service.unit}", *([] if tail.gap else [tail.source])]
    expired = answer is not None and answer.failure == "certificate"
    facts = ServiceHealth(
        **dict(service) | remembered(service, previous or lines) | _crashes(service, tail),
        failed_dependencies=[row for row in dependencies if _lets_down(service, row, lines)],
        settings_files=definition.settings_files(),
        changed_since_start=_changed_since_start(service, definition.all_files),
        directives=definition.directives(),
        named_ports=definition.ports(),
        probe=answer,
        renewed_certificate=definition.renewed_certificate(service.started_at) if expired else None,
        last_log_lines=lines,
        last_log_at=tail.last_at,
        last_run_seconds=seconds and round(seconds, 1),
        previous_log_lines=previous,
        coverage=Coverage(
            read=[*read, answer.url] if answer else read, gaps=[tail.gap] if tail.gap else []
        ),
    )
    return facts.model_copy(update={"condition": _condition(facts)})


def outlived_last_run(facts: ServiceHealth) -> bool:
    """Whether a service that was restarted automatically has got past its trouble."""
    uptime, last = facts.uptime_seconds or 0, facts.last_run_seconds
    return uptime > (RECENT_SECONDS if last is None else min(2 * last + 1, RECENT_SECONDS))


def _condition(facts: ServiceHealth) -> Condition:
    restarts = facts.restart_count or 0
    gave_up = facts.start_limit and facts.start_limit.hit and facts.restart_count != 0
    if facts.state == "restarting" or gave_up:
        return "looping"
    if facts.state == "failed" or _ended_early(facts):
        return "failed"
    if facts.state in ("running", "starting") and restarts >= 2 and not outlived_last_run(facts):
        return "looping"
    if facts.state == "starting" or (facts.is_up and facts.probe and not facts.probe.ok):
        return "unwell"
    return "up" if facts.state == "running" else "idle"


def _ended_early(facts: ServiceHealth) -> bool:
    """Whether a program that is meant to stay up ended at once, unasked, and reported success."""
    if facts.state != "stopped" or facts.type in (None, "oneshot") or facts.triggered_by:
        return False
    return ended_unasked(facts.last_log_lines) and (facts.last_run_seconds or 0) < EARLY_SECONDS


def _crashes(service: Service, tail: LogTail) -> dict[str, Any]:
    if not tail.crashes or service.state in ("stopped", "finished"):
        return {}
    restarts = len(tail.crashes) - (service.pid is None)
    # supervisord's own refusal to launch a program says more than an earlier crash.
    refused = service.last_exit and re.match(SPAWN_REFUSED, service.last_exit.meaning)
    return {} if refused else {"restart_count": restarts, "last_exit": tail.crashes[-1].exit}


def _lets_down(service: Service, dependency: ServiceRow, log_lines: list[str]) -> bool:
    if dependency.state in ("failed", "restarting"):
        return True
    if dependency.state == "starting":
        return service.job == "start" and service.state == "stopped"
    if dependency.state != "stopped" or dependency.name not in service.requires:
        return False
    cannot_load = dependency.manager_state.endswith(("not-found", "masked", "bad-setting", "error"))
    # Stopping a unit stops those that require it. One that was never started proves nothing.
    ran = log_lines and not dependency.name.endswith(".target")
    return cannot_load or bool(ran and service.state == "stopped")


def _changed_since_start(service: Service, files: list[Path]) -> list[ChangedFile]:
    if service.started_at is None:
        return []
    changed = []
    for path in files:
        with suppress(OSError, ValueError):
            modified_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            # supervisord rounds a start time down to the second.
            slack = 0 if service.started_at.microsecond else 1
            if (modified_at - service.started_at).total_seconds() > slack and path.is_file():
                changed.append(ChangedFile(path=str(path), modified_at=modified_at))
    return changed
