"""Gathers everything that is known about one service."""

import asyncio
import re
import shlex
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from ops_common.results import Coverage, Finding, Model, Result
from ops_common.settings.services import UnitSettings
from ops_service_mgmt.health.probe import Probe, probe
from ops_service_mgmt.managers.base import Manager, Service, ServiceRow

_SETTINGS_SUFFIXES = (".conf", ".cfg", ".cnf", ".ini", ".env", ".toml", ".yaml", ".yml")


class ChangedFile(Model):
    path: str
    modified_at: datetime


class ServiceHealth(Result, Service):
    healthy: bool = False
    findings: list[Finding] = Field(default_factory=list)
    failed_dependencies: list[ServiceRow] = Field(default_factory=list)
    changed_since_start: list[ChangedFile] = Field(default_factory=list)
    probe: Probe | None = None
    last_log_lines: list[str] = Field(default_factory=list)
    """Of the latest run where the log tells runs apart. Masked, oldest first."""
    last_log_at: datetime | None = None


async def gather_facts(manager: Manager, service: Service, settings: UnitSettings) -> ServiceHealth:
    tail, dependencies, answer = await asyncio.gather(
        manager.log_tail(service), manager.dependencies(service), probe_of(settings)
    )
    read = [f"state of {service.unit}", *([] if tail.gap else [tail.source])]
    return ServiceHealth(
        **dict(service) | {"unmet_conditions": _unmet_conditions(service, tail.lines)},
        failed_dependencies=[row for row in dependencies if _lets_down(service, row)],
        changed_since_start=_changed_since_start(service),
        probe=answer,
        last_log_lines=tail.lines,
        last_log_at=tail.last_at,
        coverage=Coverage(
            read=[*read, answer.url] if answer else read, gaps=[tail.gap] if tail.gap else []
        ),
    )


async def probe_of(settings: UnitSettings) -> Probe | None:
    return await probe(settings.health_url, settings.probe_seconds) if settings.health_url else None


def _unmet_conditions(service: Service, log_lines: list[str]) -> list[str]:
    # systemd soon forgets a unit that it skipped. Only the journal still has the reason.
    if service.state == "stopped" and not service.unmet_conditions and log_lines:
        return re.findall(r"condition check \((Condition.+)\)", log_lines[-1])
    return service.unmet_conditions


def _lets_down(service: Service, dependency: ServiceRow) -> bool:
    cannot_load = dependency.manager_state.endswith(("not-found", "masked", "bad-setting", "error"))
    missing = cannot_load and dependency.state == "stopped" and dependency.name in service.requires
    return missing or dependency.state in ("failed", "restarting")


def _changed_since_start(service: Service) -> list[ChangedFile]:
    if service.started_at is None:
        return []
    changed = []
    for path in _settings_files(service):
        with suppress(OSError, ValueError):
            modified_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            # supervisord rounds a start time down to the second.
            slack = 0 if service.started_at.microsecond else 1
            if (modified_at - service.started_at).total_seconds() > slack and path.is_file():
                changed.append(ChangedFile(path=str(path), modified_at=modified_at))
    return changed


def _settings_files(service: Service) -> list[Path]:
    """Its definition, its environment files, and settings files that its command names."""
    words = []
    with suppress(ValueError):  # A long command is cut, perhaps inside quotes.
        words = [word.rpartition("=")[2] for word in shlex.split(service.command or "")]
    named = [
        word for word in words if word.startswith("/etc/") or word.endswith(_SETTINGS_SUFFIXES)
    ]
    environment = [path.removeprefix("-") for path in service.environment_files]
    paths = dict.fromkeys([*service.definition_files, *environment, *named])
    return [Path(service.working_directory or "/", path) for path in paths]
