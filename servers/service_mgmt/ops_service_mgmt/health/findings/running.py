"""What is wrong with a service that is alive."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from ops_common.clues import STALE_AFTER, quoting
from ops_common.results import Finding
from ops_common.words import duration
from ops_service_mgmt.health.facts import ServiceHealth
from ops_service_mgmt.health.findings.base import finding, output_of, own_words

CERTIFICATE_WARNING = timedelta(days=14)


def complains(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.condition not in ("up", "unwell") or facts.last_log_at is None:
        return
    # supervisord's log files also hold earlier runs.
    before_start = facts.started_at is not None and facts.last_log_at < facts.started_at
    stale = facts.condition == "up" and datetime.now(UTC) - facts.last_log_at > STALE_AFTER
    if stale or (before_start and facts.state == "running"):
        return
    if first := own_words(facts, facts.last_log_lines):
        yield first
        if second := output_of(facts, facts.last_log_lines).second_fault(facts.condition):
            yield second


def certificate_expired(facts: ServiceHealth) -> Iterator[Finding]:
    if not (facts.is_up and facts.probe and facts.probe.failure == "certificate"):
        return
    renewed = facts.renewed_certificate
    yield finding(
        facts,
        "certificate_expired",
        f"{facts.name} fails TLS at {facts.probe.url}: {facts.probe.detail}"
        + (f", and it has not loaded the renewed {renewed}." if renewed else "."),
        "Reload or restart it." if renewed else "Renew the certificate, then reload the service.",
        restart_helps=renewed is not None,
        culprit=renewed,
    )


def probe_fails(facts: ServiceHealth) -> Iterator[Finding]:
    probe = facts.probe
    if not (facts.is_up and probe and probe.failure) or probe.failure == "certificate":
        return
    cause, state = {
        "timeout": ("probe_timeout", "is running but hung"),
        "unreachable": ("probe_refused", "is running but not listening"),
    }.get(probe.failure, ("probe_error", "is running but unhealthy, for an unknown cause"))
    hung = cause != "probe_error"
    silent = facts.last_log_at and (datetime.now(UTC) - facts.last_log_at).total_seconds()
    summary = f"{facts.name} {state}: its health probe {probe.url} fails ({probe.detail})"
    last_words = None if hung else output_of(facts, facts.last_log_lines).last_error()
    yield finding(
        facts,
        cause,
        quoting(f"{summary}; it logged", last_words) if last_words else f"{summary}.",
        "Restart it, and check that the probe passes." if hung else "Read its last log lines.",
        *facts.last_log_lines[-3:],
        *([f"Its last log line is {duration(silent)} old"] if silent else []),
        restart_helps=hung,
    )


def certificate_ends_soon(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.probe and (expiry := facts.probe.certificate_expires_at):
        left = expiry - datetime.now(UTC)
        if timedelta(0) < left < CERTIFICATE_WARNING:
            yield finding(
                facts,
                "certificate_expiring",
                f"The certificate of {facts.probe.url} expires in "
                f"{duration(left.total_seconds())}.",
                "Renew it, then reload the service.",
                severity="warning",
            )


def settings_changed(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.changed_since_start or facts.needs_daemon_reload:
        paths = [file.path for file in facts.changed_since_start] or facts.definition_files
        first = (
            "Run systemctl daemon-reload, then restart" if facts.needs_daemon_reload else "Restart"
        )
        yield finding(
            facts,
            "settings_changed",
            f"Settings of {facts.name} changed after it started: {', '.join(paths)}.",
            f"{first} it to apply them.",
            severity="info",
            restart_helps=not facts.needs_daemon_reload,
        )
