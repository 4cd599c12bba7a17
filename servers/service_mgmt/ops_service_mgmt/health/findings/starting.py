"""Why a service does not get as far as running."""

from collections.abc import Iterator
from datetime import UTC, datetime

from ops_common.clues import quoting
from ops_common.results import Finding
from ops_common.words import duration
from ops_service_mgmt.health.facts import ServiceHealth
from ops_service_mgmt.health.findings.base import finding, systemd_says

# Below this, starting or stopping is just what a service does.
SLOW_SECONDS = 30

_SKIPPED = {
    "ExecCondition": "exec-condition",
    "Assert": "Assertion failed for",
    "Condition": "Condition check resulted in",
}


def cannot_load(facts: ServiceHealth) -> Iterator[Finding]:
    if not facts.load_problem:
        return
    summary = f"{facts.name} cannot be started: its unit is {facts.load_problem.rstrip('.')}."
    step = f"Run: systemctl unmask {facts.unit}"
    if facts.load_problem != "masked":
        file = next(iter(facts.definition_files), facts.unit)
        step = f"Correct {file}, then run systemctl daemon-reload."
        complaints = (it for it in facts.last_log_lines if it.startswith(f"{file}:"))
        if complaint := next(complaints, None) or systemd_says(facts, "Refusing"):
            summary = quoting(
                f"{facts.name} cannot start: its unit file has a bad setting", complaint
            )
    yield finding(
        facts, "cannot_load", summary, step, severity="warning" if facts.is_up else "critical"
    )


def unmet_conditions(facts: ServiceHealth) -> list[str]:
    """Once systemd has forgotten a unit, its log may tell only which kind of check failed."""
    if facts.unmet_conditions or facts.state != "stopped":
        return facts.unmet_conditions
    last_lines = "\n".join(facts.last_log_lines[-2:])
    kinds = tuple(kind for kind, words in _SKIPPED.items() if words in last_lines)
    checks = [
        f"{name}={value}" for name, value in facts.directives.items() if name.startswith(kinds)
    ]
    return [" or ".join(checks)] if checks else []


def unmet_condition(facts: ServiceHealth) -> Iterator[Finding]:
    for condition in unmet_conditions(facts):
        yield finding(
            facts,
            "unmet_condition",
            f"{facts.name} was not started, because the condition {condition} does not hold.",
            "Make the condition true, or remove it from the unit.",
            culprit=condition,
        )


def held_back(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.state == "stopped":
        yield from _dependencies(facts)


def let_down(facts: ServiceHealth) -> Iterator[Finding]:
    """It got to run, so its own last words rank above its dependencies."""
    if facts.state != "stopped":
        yield from _dependencies(facts)


def _dependencies(facts: ServiceHealth) -> Iterator[Finding]:
    for other in facts.failed_dependencies:
        matters = other.name in facts.requires or other.state == "starting"
        if facts.state != "stopped":
            matters = facts.condition not in ("up", "idle")
        missing = other.manager_state.endswith("not-found")
        state = "not installed (not found)" if missing else other.manager_state
        yield finding(
            facts,
            "dependency_down" if matters else "other_unit_down",
            f"{facts.name} depends on {other.name}, which is {state}.",
            f"Check the health of {other.name} first.",
            severity="critical" if matters else "info",
            culprit=other.name,
        )


def queued(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.state == "stopped" and facts.job and not facts.failed_dependencies:
        yield finding(
            facts,
            "queued",
            f"{facts.name} has not started: its start job waits for a unit ordered before it.",
            "See which one with: systemctl list-jobs",
        )


def in_between(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.state not in ("starting", "stopping") or facts.condition == "looping":
        return
    seconds = (datetime.now(UTC) - facts.state_since).total_seconds() if facts.state_since else 0
    detail = facts.status_text or awaited(facts)
    yield finding(
        facts,
        "in_between",
        f"{facts.name} is still {facts.state} ({facts.manager_state}) after {duration(seconds)}"
        + (f": {detail}." if detail else "."),
        "Wait for it, or see in its log what it waits for.",
        *facts.last_log_lines[-3:],
        severity="critical" if seconds > SLOW_SECONDS else "warning",
    )


def awaited(facts: ServiceHealth) -> str | None:
    """What systemd waits for, in a start that does not finish."""
    if facts.state == "stopping":
        return "it does not exit on the stop signal"
    if "start-pre" in f"{facts.manager_state} {systemd_says(facts, 'timed out')}":
        return "its ExecStartPre command does not finish"
    if facts.type == "forking" and (pid_file := facts.directives.get("PIDFile")):
        return f"it is Type=forking, and has not forked and written its PIDFile={pid_file}"
    return {
        "notify": "it is Type=notify, and has not told systemd that it is ready",
        "forking": "it is Type=forking, and has not gone into the background",
        "dbus": "it is Type=dbus, and has not taken its bus name",
    }.get(facts.type or "")
