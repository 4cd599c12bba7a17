"""What a service's facts mean. A rule is one function; `RULES` has the likeliest cause first."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

from ops_common.results import Finding, Severity
from ops_service_mgmt.health.facts import ServiceHealth
from ops_service_mgmt.text import duration

CERTIFICATE_WARNING = timedelta(days=14)
RECENT_CRASH_SECONDS = 300

_RESULTS = {
    "oom-kill": "was killed for lack of memory",
    "timeout": "took too long to start or stop",
    "watchdog": "stopped answering its watchdog",
    "resources": "could not be set up by systemd",
    "protocol": "did not report its start as its Type requires",
    "start-limit-hit": "was started too often",
}


def with_findings(facts: ServiceHealth) -> ServiceHealth:
    findings = [finding for rule in RULES for finding in rule(facts)]
    healthy = facts.is_up and all(finding.severity != "critical" for finding in findings)
    return facts.model_copy(update={"findings": findings, "healthy": healthy})


def _finding(
    facts: ServiceHealth,
    severity: Severity,
    summary: str,
    next_step: str,
    *evidence: str,
    restart_helps: bool = False,
) -> Finding:
    return Finding(
        summary=summary,
        severity=severity,
        evidence=[f"{facts.unit} is {facts.manager_state}", *evidence],
        next_step=next_step,
        restart_helps=restart_helps,
        service=facts.name,
    )


def _cannot_load(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.load_problem:
        masked = facts.load_problem == "masked"
        yield _finding(
            facts,
            "warning" if facts.is_up else "critical",
            f"{facts.name} cannot be started: its unit is {facts.load_problem.rstrip('.')}.",
            f"Run: systemctl unmask {facts.unit}" if masked else "Fix its unit file.",
        )


def _failed_dependency(facts: ServiceHealth) -> Iterator[Finding]:
    for other in facts.failed_dependencies:
        blocks = other.name in facts.requires and not facts.is_up
        yield _finding(
            facts,
            "critical" if blocks else "warning",
            f"{facts.name} depends on {other.name}, which is {other.manager_state}.",
            f"Check the health of {other.name} first.",
        )


def _unmet_condition(facts: ServiceHealth) -> Iterator[Finding]:
    for condition in facts.unmet_conditions:
        yield _finding(
            facts,
            "critical",
            f"{facts.name} was not started, because {condition} does not hold.",
            "Make the condition true, or remove it from the unit.",
        )


def _crashed(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.state not in ("failed", "restarting"):
        return
    ending = facts.last_exit
    cause = _RESULTS.get(facts.result or "") or (ending.meaning if ending else "failed")
    who = f"The {ending.step} step of " if ending and ending.step != "main" else ""
    gave_up = facts.start_limit is not None and facts.start_limit.hit
    repeats = gave_up or facts.state == "restarting"
    from_outside = facts.result in ("oom-kill", "watchdog", "signal", "start-limit-hit")
    yield _finding(
        facts,
        "critical",
        f"{who}{facts.name} {cause}"
        + ("; it hit its start limit." if gave_up else "; it keeps crashing." if repeats else "."),
        "Read its last log lines and fix the cause before you restart it.",
        *facts.last_log_lines[-5:],
        restart_helps=from_outside and not repeats,
    )


def _probe_fails(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.state == "running" and facts.probe and not facts.probe.ok:
        hung = facts.probe.failure in ("timeout", "unreachable")
        yield _finding(
            facts,
            "critical",
            f"{facts.name} runs, but {facts.probe.url} fails: {facts.probe.detail}.",
            "Restart it." if hung else "Read its last log lines.",
            *facts.last_log_lines[-3:],
            restart_helps=hung,
        )


def _crashed_lately(facts: ServiceHealth) -> Iterator[Finding]:
    uptime = facts.uptime_seconds
    if facts.restart_count and uptime is not None and uptime < RECENT_CRASH_SECONDS:
        yield _finding(
            facts,
            "critical" if facts.restart_count >= 3 else "warning",
            f"{facts.name} ended and was started again {facts.restart_count} time(s), "
            f"last {duration(uptime)} ago.",
            "Read its log from before the last start.",
            *facts.last_log_lines[-5:],
        )


def _stopped(facts: ServiceHealth) -> Iterator[Finding]:
    explained = facts.load_problem or facts.unmet_conditions or facts.failed_dependencies
    on_demand = facts.triggered_by or facts.type == "oneshot"
    if facts.state == "stopped" and not (explained or on_demand):
        yield _finding(
            facts,
            "warning",
            f"{facts.name} is stopped, and did not fail.",
            "If nobody stopped it on purpose, a restart starts it.",
            restart_helps=True,
        )


def _certificate_ends_soon(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.probe and (expiry := facts.probe.certificate_expires_at):
        left = expiry - datetime.now(UTC)
        if timedelta(0) < left < CERTIFICATE_WARNING:
            yield _finding(
                facts,
                "warning",
                f"The certificate of {facts.probe.url} expires in "
                f"{duration(left.total_seconds())}.",
                "Renew it, then reload the service.",
            )


def _settings_changed(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.changed_since_start or facts.needs_daemon_reload:
        paths = [file.path for file in facts.changed_since_start] or facts.definition_files
        first = (
            "Run systemctl daemon-reload, then restart" if facts.needs_daemon_reload else "Restart"
        )
        yield _finding(
            facts,
            "info",
            f"Settings of {facts.name} changed after it started: {', '.join(paths)}.",
            f"{first} it to apply them.",
            restart_helps=not facts.needs_daemon_reload,
        )


RULES: list[Callable[[ServiceHealth], Iterator[Finding]]] = [
    _cannot_load,
    _unmet_condition,
    _crashed,
    _probe_fails,
    _failed_dependency,
    _crashed_lately,
    _stopped,
    _certificate_ends_soon,
    _settings_changed,
]
