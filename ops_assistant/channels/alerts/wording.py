"""An investigation as a chat message."""

from collections.abc import Iterator

from ops_assistant.channels.chat.platform import Button, Restart
from ops_assistant.channels.chat.wording import Message
from ops_assistant.markdown import code, plain
from ops_assistant.store.alerts import Alert, Investigation, Skipped
from ops_common.words import count, duration

LISTED_ALERTS = 5

WHY_SKIPPED: dict[Skipped, str] = {
    "storm": (
        "Not investigated: too many services raised alerts at once. Ask about any of them by name."
    ),
    "unknown_host": (
        "Not investigated: the hub cannot diagnose a host of that name. "
        "If it has the host under another name, add this one to alerts.hosts."
    ),
}


def post(investigation: Investigation) -> Message:
    service = service_to_restart(investigation)
    markdown = "\n\n".join(_paragraphs(investigation))
    if not (service and investigation.host):
        return Message(markdown)
    reason = f"alert {investigation.alerts[0].name}"
    restart = Restart(host=investigation.host, service=service, reason=reason)
    return Message(markdown, [Button(f"Restart {service}…", restart)])


def resolution(investigation: Investigation) -> str:
    assert investigation.resolved_at
    lasted = investigation.resolved_at - investigation.created_at
    return f"**Resolved** after {duration(lasted)}: {_title(investigation)}."


def note(investigation: Investigation) -> str | None:
    """Why the findings are missing, or not about the alert's service. Plain text."""
    if investigation.skipped:
        return WHY_SKIPPED[investigation.skipped]
    if (report := investigation.report) is None:
        return "Investigating…"
    if not report.findings:
        return "The diagnosis failed. Ask about it to see why."
    if report.whole_host and investigation.service:
        return f"No service {investigation.service} could be read, so this is about the whole host."
    return None


def service_to_restart(investigation: Investigation) -> str | None:
    """Only the likeliest cause counts: a restart may help a symptom and leave its cause."""
    if investigation.resolved_at or not (investigation.report and investigation.report.findings):
        return None
    cause = investigation.report.findings[0]
    return cause.service if cause.restart_helps else None


def _paragraphs(investigation: Investigation) -> Iterator[str]:
    alerts, report = investigation.alerts, investigation.report
    yield f"**{'Resolved' if investigation.resolved_at else 'Firing'}:** {_title(investigation)}"
    lines = [
        _line(alert, with_subject=bool(investigation.skipped)) for alert in alerts[:LISTED_ALERTS]
    ]
    if (others := len(alerts) - LISTED_ALERTS) > 0:
        lines.append(f"- and {others:,} more, listed on the web page")
    yield "\n".join(lines)
    yield plain(note(investigation) or "")
    yield report.answer if report else ""


def _title(investigation: Investigation) -> str:
    alerts = count(len(investigation.alerts), "alert")
    if investigation.host is None:
        return alerts
    return f"{alerts} about {_subject(investigation.host, investigation.service)}"


def _line(alert: Alert, *, with_subject: bool) -> str:
    facts = filter(None, [alert.severity, "resolved" if alert.resolved_at else ""])
    return "".join(
        [
            f"- {code(alert.name)}",
            f" about {_subject(alert.host, alert.service)}" if with_subject else "",
            f" ({plain(tags)})" if (tags := ", ".join(facts)) else "",
            f": {plain(alert.summary)}" if alert.summary else "",
        ]
    )


def _subject(host: str, service: str | None) -> str:
    return f"{code(service)} on {code(host)}" if service else code(host)
