"""What a service's facts mean. A rule is one function; `RULES` has the likeliest cause first."""

from collections.abc import Callable, Iterator

import structlog

from ops_common.results import Coverage, Finding, Gap
from ops_service_mgmt.health.facts import ServiceHealth
from ops_service_mgmt.health.findings import ending, running, setup, starting

log = structlog.get_logger()

RULES: list[Callable[[ServiceHealth], Iterator[Finding]]] = [
    starting.cannot_load,
    starting.unmet_condition,
    starting.held_back,
    ending.ended,
    setup.also_not_runnable,
    running.certificate_expired,
    running.complains,
    starting.let_down,
    running.probe_fails,
    starting.queued,
    starting.in_between,
    ending.stopped,
    ending.restarted,
    running.certificate_ends_soon,
    running.settings_changed,
]


def with_findings(facts: ServiceHealth) -> ServiceHealth:
    findings: list[Finding] = []
    gaps = list(facts.coverage.gaps)
    for rule in RULES:
        try:
            findings += rule(facts)
        except Exception:  # Rules read any program's output. One's bug must not hide the rest.
            log.exception("a rule failed", rule=rule.__name__)
            detail = "This rule failed. The server's log has the cause."
            gaps.append(Gap(what=f"rule {rule.__name__}", reason="partial", detail=detail))
    findings.sort(key=lambda finding: finding.severity == "info")
    healthy = facts.is_up and all(finding.severity != "critical" for finding in findings)
    coverage = Coverage(read=facts.coverage.read, gaps=gaps)
    return facts.model_copy(update={"findings": findings, "healthy": healthy, "coverage": coverage})
