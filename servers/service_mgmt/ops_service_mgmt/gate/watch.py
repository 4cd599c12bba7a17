"""Judges an operation from what the service manager shows.

It keeps nothing in memory, so any process can take over from one that died.
"""

from datetime import UTC, datetime
from typing import Any

import anyio

from ops_common.settings.services import UnitSettings
from ops_common.units import short_name
from ops_common.words import duration
from ops_service_mgmt.gate.operation import Operation, State
from ops_service_mgmt.gate.store import Store
from ops_service_mgmt.health.probe import probe_of
from ops_service_mgmt.host import Host
from ops_service_mgmt.managers.base import Service, UnknownServiceError

# How long a request to the manager may still be on its way after its sender died.
IN_FLIGHT_SECONDS = 3
LOG_DELAY_SECONDS = 0.15
POLL_SECONDS = 0.1


class Watcher:
    def __init__(self, host: Host, store: Store) -> None:
        self._host = host
        self._store = store

    async def look_at(self, unit: str) -> Service:
        try:
            return await self._host.manager.describe(unit)
        except UnknownServiceError:  # A transient unit ends with its process.
            return Service(name=short_name(unit), unit=unit, state="stopped", manager_state="gone")

    async def begin(self, operation: Operation, service: Service, since: datetime) -> Operation:
        seconds = duration(self._host.settings_of(service).watch_seconds)
        return await self._store.move(
            operation,
            "watching",
            f"Watching {operation.subject} for {seconds}.",
            watched_since=since,
            new_instance=service.instance,
            new_pid=service.pid,
        )

    async def advance(self, operation: Operation) -> Operation:
        """Move an operation on, or return it as it is where that is too early. Never acts."""
        if operation.state == "approved":
            message = f"{operation.subject} was left alone: the server stopped before it acted."
            return await self._store.move(operation, "failed", message)
        service = await self.look_at(operation.unit)
        if operation.state == "acting":
            return await self._find_out(operation, service)
        return await self._judge(operation, service)

    async def failed(self, operation: Operation, cause: str) -> Operation:
        service = await self.look_at(operation.unit)
        ending = service.last_exit
        if ending and ending.at and operation.acted_at and ending.at >= operation.acted_at:
            cause += f"; its {ending.step} process {ending.meaning}"
        message = f"Could not {operation.action} {operation.subject}: {cause}."
        return await self._give_up(operation, "failed", message)

    async def _give_up(self, operation: Operation, state: State, message: str) -> Operation:
        await anyio.sleep(LOG_DELAY_SECONDS)  # A log runs a little behind the process.
        service = await self.look_at(operation.unit)
        changes: dict[str, Any] = {
            "last_log_lines": (await self._host.manager.log_tail(service)).lines
        }
        if service.pid != operation.old_pid:
            changes["new_pid"] = service.pid
        return await self._store.move(operation, state, message, **changes)

    async def _find_out(self, operation: Operation, service: Service) -> Operation:
        """Nobody saw the job end. Did it run?"""
        if service.job or service.state == "stopping":
            return operation
        if service.instance != operation.old_instance and service.state != "stopped":
            watching = await self.begin(operation, service, service.started_at or datetime.now(UTC))
            return await self._judge(watching, service)
        if min(_age(operation.acted_at), _age(service.state_since)) < IN_FLIGHT_SECONDS:
            return operation
        return await self._give_up(
            operation,
            "failed",
            f"The server stopped during the {operation.action} of {operation.subject}, which is "
            f"{service.state} and shows no sign of it; it was not tried again.",
        )

    async def _judge(self, operation: Operation, service: Service) -> Operation:
        settings = self._host.settings_of(service)
        done = f"{operation.subject} was {operation.action}ed"
        if trouble := _how_it_died(operation, service, settings):
            return await self._give_up(operation, "unhealthy", f"{done}, but {trouble}.")
        age = _age(operation.watched_since)
        if age < settings.watch_seconds or service.state == "starting":
            return operation
        if trouble := await self._why_not_ready(operation, settings):
            if age < settings.ready_seconds:
                return operation
            return await self._give_up(operation, "unhealthy", f"{done}, but {trouble}.")
        verdict = "is healthy" if settings.health_url else "stays up" if service.pid else "finished"
        pid = f" (pid {service.pid})" if service.pid else ""
        state: State = "restarted" if operation.action == "restart" else "reloaded"
        message = f"{done} and {verdict}{pid}."
        return await self._store.move(operation, state, message, new_pid=service.pid)

    async def _why_not_ready(self, operation: Operation, settings: UnitSettings) -> str | None:
        if (answer := await probe_of(settings)) and not answer.ok:
            return f"its health probe fails: {answer.detail}"
        for target in operation.targets[1:]:
            if target.effect != "stops":
                other = await self.look_at(target.unit)
                if not (other.is_up or _ran_to_its_end(other)):
                    return f"{other.name}, which {target.effect} with it, is {other.state}"
        return None


def _how_it_died(operation: Operation, service: Service, settings: UnitSettings) -> str | None:
    if _ran_to_its_end(service) or (service.state == "finished" and not operation.old_pid):
        return None
    if service.unmet_conditions:
        return f"it did not start, because {service.unmet_conditions[0]} does not hold"
    if service.state not in ("running", "starting"):
        return f"it {service.last_exit.meaning}" if service.last_exit else "it is not running"
    # Long afterwards, another instance that stays up is someone else's restart, not a crash.
    young = (service.uptime_seconds or 0) <= max(settings.watch_seconds, IN_FLIGHT_SECONDS)
    expected = operation.new_instance if operation.action == "restart" else operation.old_instance
    if service.instance != expected and (young or service.restart_count):
        return "it died and was started again"
    return None


def _ran_to_its_end(service: Service) -> bool:
    idle = service.state in ("stopped", "finished") and not service.job
    return service.type == "oneshot" and idle and not service.unmet_conditions


def _age(moment: datetime | None) -> float:
    return (datetime.now(UTC) - moment).total_seconds() if moment else float("inf")
