"""Turns a systemd unit's properties into a `Service`."""

import os
import time
from datetime import UTC, datetime

from ops_common.redaction import mask_command
from ops_common.text import clip
from ops_common.units import short_name
from ops_service_mgmt.managers.base import Exit, Limits, Service, StartLimit, State
from ops_service_mgmt.managers.exits import exited, killed
from ops_service_mgmt.managers.systemd_bus import Properties
from ops_service_mgmt.text import phrase

MAX_COMMAND_CHARACTERS = 1000
MAX_RELATED_UNITS = 50
_UNSET = 2**64 - 1
_STATES: dict[str, State] = {
    "failed": "failed",
    "activating": "starting",
    "deactivating": "stopping",
    "inactive": "stopped",
    "maintenance": "stopped",
}


def state_of(active: str, sub: str) -> State:
    if sub.startswith("auto-restart"):
        return "restarting"
    return "finished" if sub == "exited" else _STATES.get(active, "running")


def read_unit(unit: Properties, job: str | None) -> Service:
    """Units that are not services, such as mounts, lack many of the properties."""
    state = state_of(unit["ActiveState"], unit["SubState"])
    executable, arguments, *_ = next(iter(unit.get("ExecStart", [])), (None, []))
    started = unit.get("ExecMainStartTimestamp") or unit["ActiveEnterTimestamp"]
    alive = started and (state == "running" or unit.get("MainPID"))
    return Service(
        name=short_name(unit["Id"]),
        unit=unit["Id"],
        aliases=[name for name in unit["Names"] if name != unit["Id"]],
        description=phrase(unit["Description"], 120),
        state=state,
        manager_state=f"{unit['ActiveState']} ({unit['SubState']})",
        pid=unit.get("MainPID") or None,
        instance=bytes(unit["InvocationID"]).hex(),
        started_at=_moment(started),
        uptime_seconds=round(max(time.time() - started / 1e6, 0), 1) if alive else None,
        state_since=_moment(unit["StateChangeTimestamp"]),
        result=unit.get("Result"),
        last_exit=_last_exit(unit),
        restart_count=unit.get("NRestarts"),
        restart_policy=unit.get("Restart"),
        start_limit=_start_limit(unit),
        load_problem=_load_problem(unit),
        unmet_conditions=[
            f"{kind}={'!' * negated}{value}"
            for kind, _, negated, value, verdict in unit["Conditions"] + unit["Asserts"]
            if verdict < 0 and state != "running"
        ],
        status_text=phrase(unit.get("StatusText", ""), 200) or None,
        type=unit.get("Type"),
        enabled=unit["UnitFileState"] or None,
        command=_command(arguments),
        executable=executable,
        user=unit.get("User") or ("root" if executable else None),
        group=unit.get("Group") or None,
        working_directory=unit.get("WorkingDirectory", "").lstrip("!-") or None,
        control_group=unit.get("ControlGroup") or None,
        limits=_limits(unit),
        memory_bytes=_number(unit, "MemoryCurrent"),
        tasks=_number(unit, "TasksCurrent"),
        requires=_related(unit, "Requires", "Requisite", "BindsTo"),
        wants=_related(unit, "Wants"),
        conflicts=_related(unit, "Conflicts", "ConflictedBy"),
        triggered_by=_related(unit, "TriggeredBy"),
        definition_files=list(filter(None, [unit["FragmentPath"], *unit["DropInPaths"]])),
        environment_files=[
            "-" * optional + path for path, optional in unit.get("EnvironmentFiles", [])
        ],
        needs_daemon_reload=unit["NeedDaemonReload"],
        can_restart=unit["Id"].endswith(".service") and unit["CanStart"] and unit["CanStop"],
        can_reload=unit["Id"].endswith(".service") and unit["CanReload"],
        host_action=_host_action(unit),
        job=job,
    )


def _moment(microseconds: int) -> datetime | None:
    return datetime.fromtimestamp(microseconds / 1e6, UTC) if microseconds else None


def _number(unit: Properties, key: str) -> int | None:
    value: int = unit.get(key, _UNSET)
    return None if value == _UNSET else value


def _seconds(unit: Properties, key: str) -> float | None:
    return (_number(unit, key) or 0) / 1e6 or None


def _command(arguments: list[str]) -> str | None:
    return clip(mask_command(arguments), MAX_COMMAND_CHARACTERS) or None


def _related(unit: Properties, *keys: str) -> list[str]:
    names = {name for key in keys for name in unit.get(key, []) if not name.endswith(".slice")}
    return sorted(map(short_name, names))[:MAX_RELATED_UNITS]


def _limits(unit: Properties) -> Limits:
    cpu_share = _seconds(unit, "CPUQuotaPerSecUSec")
    return Limits(
        open_files=_number(unit, "LimitNOFILESoft"),
        tasks=_number(unit, "TasksMax"),
        memory_bytes=_number(unit, "MemoryMax"),
        cpu_percent=cpu_share and cpu_share * 100,
        start_seconds=_seconds(unit, "TimeoutStartUSec"),
        watchdog_seconds=_seconds(unit, "WatchdogUSec"),
    )


def _last_exit(unit: Properties) -> Exit | None:
    """The step that broke the last run, or else the end of its main process."""
    failures = [
        (ended, "main" if step == "ExecStart" else step, arguments, code, status)
        for step in ("ExecStartPre", "ExecStart", "ExecStartPost")
        for _, arguments, may_fail, _, _, ended, _, _, code, status in unit.get(step, [])
        if code and status and not may_fail and unit["Result"] != "success"
    ]
    # After the first failure, systemd kills what is still running.
    for ended, step, arguments, code, status in sorted(failures)[:1]:
        return _exit(step, _command(arguments), code, status, ended)
    if code := unit.get("ExecMainCode"):
        return _exit("main", None, code, unit["ExecMainStatus"], unit["ExecMainExitTimestamp"])
    return None


def _exit(step: str, command: str | None, code: int, number: int, ended: int) -> Exit:
    details = {"step": step, "command": command, "at": _moment(ended)}
    if code == os.CLD_EXITED:
        return exited(number, systemd=True, **details)
    return killed(number, **details)


def _start_limit(unit: Properties) -> StartLimit | None:
    starts, seconds = unit["StartLimitBurst"], _seconds(unit, "StartLimitIntervalUSec")
    if not (starts and unit["StartLimitIntervalUSec"]):
        return None
    # After a crash loop, Result keeps the crash's own cause.
    used_up = unit.get("Result") == "start-limit-hit" or unit.get("NRestarts", 0) >= starts
    hit = unit["ActiveState"] == "failed" and used_up
    return StartLimit(hit=hit, starts=starts, within_seconds=seconds)


def _load_problem(unit: Properties) -> str | None:
    if unit["LoadState"] in ("loaded", "masked"):
        return "masked" if unit["LoadState"] == "masked" else None
    return f"{unit['LoadState']}: {unit['LoadError'][1]}"


def _host_action(unit: Properties) -> str | None:
    keys = ("SuccessAction", "FailureAction", "StartLimitAction", "JobTimeoutAction")
    return next((unit[key] for key in keys if unit.get(key, "none") != "none"), None)
