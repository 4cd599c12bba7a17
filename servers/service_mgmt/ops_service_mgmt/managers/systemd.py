"""systemd as a service manager."""

import asyncio
import os
import re
import subprocess
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio

from ops_common.identity import os_account
from ops_common.results import Gap
from ops_common.units import SYSTEMCTL, short_name, unit_name
from ops_service_mgmt.managers.base import (
    Action,
    ActionFailedError,
    Bystander,
    Effect,
    LogTail,
    Service,
    ServiceRow,
    UnknownServiceError,
)
from ops_service_mgmt.managers.log_tails import journal_tail
from ops_service_mgmt.managers.systemd_bus import BusError, Listed, Properties, SystemdBus
from ops_service_mgmt.managers.systemd_facts import read_unit, state_of
from ops_service_mgmt.text import phrase

LOCAL_UNITS = Path("/etc/systemd/system")
SYSTEM_SLICE = "/sys/fs/cgroup/system.slice"

_NAME = re.compile(r"[A-Za-z0-9:_.\\@-]{1,255}")
_SPREADS_THROUGH = {
    "restart": ("RequiredBy", "RequisiteOf", "BoundBy", "ConsistsOf", "PropagatesStopTo"),
    "reload": ("PropagatesReloadTo",),
}
_NEEDS = ("Requires", "BindsTo", "Wants")
_RIVALS = ("Conflicts", "ConflictedBy")
_JOB_RESULTS = {
    "canceled": "another job for the unit replaced this one",
    "timeout": "the job ran out of time",
    "dependency": "a unit that it requires failed to start",
    "assert": "one of its assertions does not hold",
    "failed": "systemd reports that the job failed",
}

Wanted = Callable[[Listed], bool]


class Systemd:
    def __init__(self, *, read_journal: bool, use_sudo: bool = False) -> None:
        self._bus = SystemdBus()
        self._read_journal = read_journal
        self._use_sudo = use_sudo

    async def services(self) -> list[ServiceRow]:
        listed = await self._bus.call("ListUnitsByPatterns", "asas", [], ["*.service"])
        # systemd forgets a stopped unit that nothing refers to. People still look for their own.
        forgotten = _local_units() - {unit[0] for unit in listed}
        if forgotten:
            listed += await self._bus.call("ListUnitsByNames", "as", sorted(forgotten))
        units = {unit[0]: unit for unit in listed if unit[2:4] != ("not-found", "inactive")}
        return await self._rows(units.values())

    async def describe(self, name: str) -> Service:
        unit = await self._load(name)
        if unit["LoadState"] == "not-found" and unit["ActiveState"] == "inactive":
            raise UnknownServiceError(name)
        return await self._read(unit)

    async def dependencies(self, service: Service) -> list[ServiceRow]:
        names = [unit_name(name) for name in service.requires + service.wants]
        return await self._rows(await self._bus.call("ListUnitsByNames", "as", names))

    async def log_tail(self, service: Service) -> LogTail:
        if self._read_journal:
            return await journal_tail(service)
        gap = Gap(what="journal", reason="denied", detail="logs.journal is off in the settings.")
        return LogTail(source="journal", gap=gap)

    async def bystanders(self, service: Service, action: Action) -> list[Bystander]:
        root = await self._load(service.unit)
        seen = {service.unit}
        along = await self._spread([root], _SPREADS_THROUGH[action], seen, _is_active)
        if action == "reload":
            return await self._bystanders(along, "reloads")
        # Starting a unit also starts what it needs, and stops whatever conflicts with any of them.
        started = await self._spread([root, *along], _NEEDS, set(seen), _would_start)
        rivals = await self._neighbours([root, *along, *started], _RIVALS, seen, _is_active)
        stopped = rivals + await self._spread(rivals, _SPREADS_THROUGH["restart"], seen, _is_active)
        return [
            *await self._bystanders(along, "restarts"),
            *await self._bystanders(stopped, "stops"),
            *await self._bystanders(started, "starts"),
        ]

    async def act(self, service: Service, action: Action) -> None:
        if action == "restart":
            # Otherwise the start limit could let the service stop, and then refuse to start it.
            with suppress(BusError, ActionFailedError):
                await (
                    _through_sudo("reset-failed", service)
                    if self._use_sudo
                    else self._bus.call("ResetFailedUnit", "s", service.unit)
                )
        if self._use_sudo:
            await _through_sudo(action, service)
            return
        try:
            result = await self._bus.run_job(f"{action.title()}Unit", service.unit)
        except BusError as error:
            if error.kind in ("AccessDenied", "InteractiveAuthorizationRequired"):
                raise ActionFailedError(_polkit_refusal(service, action)) from error
            raise ActionFailedError(str(error)) from error
        if result != "done":
            raise ActionFailedError(_JOB_RESULTS.get(result, f"the job ended as '{result}'"))

    async def aclose(self) -> None:
        await self._bus.aclose()

    async def _load(self, name: str) -> Properties:
        if not _NAME.fullmatch(name):
            raise UnknownServiceError(name)
        try:
            path = await self._bus.call("LoadUnit", "s", unit_name(name))
        except BusError as error:
            if error.kind == "InvalidArgs":
                raise UnknownServiceError(name) from error
            raise
        return await self._bus.properties(path)

    async def _read(self, unit: Properties) -> Service:
        job_id, job_path = unit["Job"]
        job = None
        if job_id:
            with suppress(BusError):  # It has just ended.
                job = await self._bus.get(job_path, "Job", "JobType")
        return read_unit(unit, job)

    async def _rows(self, listed: Iterable[Sequence[Any]]) -> list[ServiceRow]:
        units = list(map(Listed._make, listed))
        pids = {unit: _lone_process(unit) for unit in units if _may_have_a_process(unit)}
        unknown = [unit for unit, pid in pids.items() if pid is None]
        asked = (self._bus.get(unit.path, "Service", "MainPID") for unit in unknown)
        pids.update(zip(unknown, await asyncio.gather(*asked), strict=True))
        return [_row(unit, pids.get(unit) or None) for unit in units]

    async def _neighbours(
        self, units: list[Properties], links: Sequence[str], seen: set[str], wanted: Wanted
    ) -> list[Properties]:
        """The unseen, wanted units to which `links` lead in one step."""
        names = {name for unit in units for link in links for name in unit.get(link, [])} - seen
        listed = await self._bus.call("ListUnitsByNames", "as", sorted(names))
        found = list(filter(wanted, map(Listed._make, listed)))
        seen.update(unit.name for unit in found)
        return await asyncio.gather(*(self._bus.properties(unit.path) for unit in found))

    async def _spread(
        self, units: list[Properties], links: Sequence[str], seen: set[str], wanted: Wanted
    ) -> list[Properties]:
        reached = []
        while units := await self._neighbours(units, links, seen, wanted):
            reached += units
        return reached

    async def _bystanders(self, units: list[Properties], effect: Effect) -> list[Bystander]:
        # A target passes a restart on, but like a slice it has no process of its own.
        return [
            Bystander(service=await self._read(unit), effect=effect)
            for unit in units
            if not unit["Id"].endswith((".target", ".slice"))
        ]


def _row(unit: Listed, pid: int | None) -> ServiceRow:
    unusual_load = "" if unit.load == "loaded" else f", {unit.load}"
    return ServiceRow(
        name=short_name(unit.name),
        state=state_of(unit.active, unit.sub),
        manager_state=f"{unit.active} ({unit.sub}){unusual_load}",
        pid=pid,
        description="" if unit.description == unit.name else phrase(unit.description, 80),
    )


def _may_have_a_process(unit: Listed) -> bool:
    state = state_of(unit.active, unit.sub)
    return unit.name.endswith(".service") and state in ("running", "starting", "stopping")


def _lone_process(unit: Listed) -> int | None:
    """A running service's only process is its main one. That saves a call to systemd."""
    if unit.sub != "running":
        return None
    template, is_instance, _ = unit.name.partition("@")
    parent = "system-{}.slice".format(template.replace("-", r"\x2d")) if is_instance else ""
    group = f"{SYSTEM_SLICE}/{parent}/{unit.name}"
    with suppress(OSError):  # It is in a slice of its own, or the host has the older cgroups.
        # Path objects would cost more than the reading does.
        with open(f"{group}/cgroup.procs", "rb", buffering=0) as file:  # noqa: PTH123
            pids = file.read(64).split()
        has_subgroups = os.stat(group).st_nlink > 2  # noqa: PTH116
        if len(pids) == 1 and not has_subgroups:
            return int(pids[0]) or None
    return None


def _is_active(unit: Listed) -> bool:
    return unit.active not in ("inactive", "failed")


def _would_start(unit: Listed) -> bool:
    return unit.load == "loaded" and not _is_active(unit)


async def _through_sudo(verb: str, service: Service) -> None:
    command = ["sudo", "-n", SYSTEMCTL, verb, "--", service.unit]
    try:
        done = await anyio.run_process(command, stdin=subprocess.DEVNULL, check=False)
    except OSError as error:
        raise ActionFailedError(f"sudo cannot be run ({error.strerror})") from error
    if done.returncode:
        raise ActionFailedError(phrase(done.stderr.decode(errors="replace"), 300))


def _local_units() -> set[str]:
    return {path.name for path in LOCAL_UNITS.glob("*[!@].service")}


def _polkit_refusal(service: Service, action: Action) -> str:
    verbs = "restart and reset-failed" if action == "restart" else action
    return (
        f"polkit does not let the account {os_account()} {action} {service.unit}. Add a rule in "
        "/etc/polkit-1/rules.d that grants it org.freedesktop.systemd1.manage-units "
        f"on that unit, for {verbs}. For the installed units, `ops-assistant install` writes it"
    )
