"""What a service's facts mean. A rule is one function; `RULES` has the likeliest cause first."""

from collections.abc import Callable, Iterator

from ops_common.results import Finding
from ops_service_mgmt.health.facts import ServiceHealth
from ops_service_mgmt.health.findings import ending, running, starting

RULES: list[Callable[[ServiceHealth], Iterator[Finding]]] = [
    starting.cannot_load,
    starting.unmet_condition,
    starting.held_back,
    ending.ended,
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
    findings = [finding for rule in RULES for finding in rule(facts)]
    findings.sort(key=lambda finding: finding.severity == "info")
    healthy = facts.is_up and all(finding.severity != "critical" for finding in findings)
    return facts.model_copy(update={"findings": findings, "healthy": healthy})
