"""What is wrong with one service."""

import asyncio
from datetime import UTC, datetime, timedelta
from functools import partial

from ops_assistant.diagnosis.facts import Groups, Health, Matches, Overview
from ops_assistant.diagnosis.investigation import Investigation
from ops_assistant.diagnosis.leads import LEADS
from ops_assistant.diagnosis.leads.case import Case
from ops_assistant.diagnosis.ranking import is_cause, ranked, without_repeats
from ops_common.clues import STALE_AFTER
from ops_common.clues.output import Output
from ops_common.clues.startup import got_going
from ops_common.results import Finding
from ops_common.units import short_name
from ops_common.words import duration

LONGEST_CHAIN = 5
RECORDS_READ = 40


async def explain_service(
    investigation: Investigation, name: str, trail: tuple[str, ...] = ()
) -> list[Finding]:
    """`trail` holds the services whose trouble led to this one."""
    health, overview, log = await asyncio.gather(
        investigation.health(name), investigation.overview(), _newest_records(investigation, name)
    )
    name = health.name if health else short_name(name)
    seen = [it for it in overview.findings if it.service == name] if overview else []
    if health is None:
        if seen or trail:
            return seen
        # Raises, this time, the reason why the service cannot be looked at.
        health = await investigation.require(Health, "check_service_health", service=name)
    explained = any(map(is_cause, health.findings))
    logged = [] if explained else await _from_logs(investigation, health, log)
    findings = [*seen, *logged, *health.findings]
    trail = (*trail, name)

    async def explain_other(other: str) -> list[Finding]:
        if other in trail or len(trail) >= LONGEST_CHAIN:
            return []
        return await explain_service(investigation, other, trail)

    case = Case(investigation, health, explain_other)
    followed = await asyncio.gather(*map(partial(_follow, case), ranked(findings)))
    findings = without_repeats(finding for each in followed for finding in each)
    findings.sort(key=lambda finding: finding.severity == "info")
    if all(finding.severity == "info" for finding in findings):
        return [_healthy(health), *findings]
    return findings if any(map(is_cause, findings)) else [*findings, *_backdrop(overview)]


async def _follow(case: Case, finding: Finding) -> list[Finding]:
    lead = LEADS.get(finding.cause or "")
    return await lead(case, finding) if lead else [finding]


async def _newest_records(investigation: Investigation, name: str) -> Matches | None:
    search = {"keyword": ".", "regex": True, "lines": RECORDS_READ}
    return await investigation.ask(Matches, "search_log_by_keyword", service=name, **search)


async def _from_logs(
    investigation: Investigation, health: Health, log: Matches | None
) -> list[Finding]:
    """The logs server also reads the files that a service writes itself, and reads further back."""
    if log is None:
        return []
    since = health.started_at
    if health.condition == "looping":
        since = (health.state_since or datetime.now(UTC)) - STALE_AFTER
    elif health.condition == "up":
        since = max(filter(None, [since, datetime.now(UTC) - STALE_AFTER]))

    def is_current(time: datetime | None) -> bool:
        if not (time and since):
            return health.condition != "up"
        # A time that was rounded down to the second gets the benefit of the doubt, if it is down.
        is_rounded = not time.microsecond and health.condition != "up"
        return time + timedelta(seconds=is_rounded) >= since

    def finding_in(texts: list[str]) -> Finding | None:
        lines = [line for text in texts for line in text.splitlines()]
        output = Output(health.name, lines, health.settings_files, health.named_ports)
        at_work = got_going(health.name, health.type, lines, health.last_run_seconds)
        found = output.finding(health.condition, got_going=at_work)
        if found is None and any(it.cause == "unknown" for it in health.findings):
            said = output.last_error()
            if said and not any(said in line for line in health.last_log_lines):
                return output.unrecognised(health.condition, "it ended")
        return found

    texts = [record.text for record in reversed(log.matches) if is_current(record.time)]
    finding = finding_in(texts)
    if finding is None and health.condition == "unwell" and len(texts) == RECORDS_READ:
        # A chatty service buries its errors.
        errors = await investigation.ask(
            Groups, "get_recent_errors", service=health.name, minutes=5
        )
        current = [it for it in errors.groups if is_current(it.last_seen)] if errors else []
        finding = next(filter(None, (finding_in([group.sample]) for group in current)), None)
    return [finding] if finding else []


def _backdrop(overview: Overview | None) -> list[Finding]:
    """Trouble of the whole host, which may be behind a symptom that nothing else explains."""
    findings = overview.findings if overview else []
    return [it for it in findings if it.service is None and it.severity == "critical"]


def _healthy(health: Health) -> Finding:
    facts = [f"it is {health.manager_state}"]
    if health.uptime_seconds is not None:
        facts.append(f"up for {duration(health.uptime_seconds)}")
    if health.probe and health.state == "running":
        facts.append(f"its health probe passes ({health.probe.detail})")
    if health.state == "stopped":
        facts.append("as is normal between its runs")
    unread = [gap.what for gap in health.coverage.gaps]
    caveat = f"; the {unread[0]} could not be read" if unread else ""
    return Finding(
        summary=f"{health.name} is healthy: {', '.join(facts)}{caveat}.",
        severity="info",
        evidence=facts,
        next_step="Nothing to do.",
        restart_helps=False,
        service=health.name,
        cause="healthy",
    )
