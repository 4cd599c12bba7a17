"""Puts causes before symptoms."""

from collections.abc import Iterable

from ops_common.results import Finding, worst_first

# True of a service in trouble, whatever the reason. The more telling come first.
SYMPTOMS = (
    *("probe_timeout", "probe_refused", "not_accepting", "start_timeout", "exited_early"),
    *("logging_errors", "probe_error", "in_between", "reported", "unknown", "cpu_busy"),
)
# Worth knowing, and the cause of nothing yet.
ASIDES = ("certificate_expiring", "zombies", "restarted", "second_fault")


def is_cause(finding: Finding) -> bool:
    if finding.cause in ("disk_full", "inodes_full"):  # Nearly full breaks nothing yet.
        return finding.severity == "critical"
    return finding.severity != "info" and finding.cause not in (*SYMPTOMS, *ASIDES)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    def place(finding: Finding) -> int:
        if finding.cause in SYMPTOMS:
            return 1 + SYMPTOMS.index(finding.cause)
        return 0 if is_cause(finding) else 1 + len(SYMPTOMS)

    return without_repeats(sorted(worst_first(findings), key=place))


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """A finding that repeats an earlier one only adds its evidence."""
    kept: list[Finding] = []
    for finding in findings:
        place = next((n for n, it in enumerate(kept) if _say_the_same(it, finding)), len(kept))
        first = kept[place] if place < len(kept) else finding
        evidence = list(dict.fromkeys([*first.evidence, *finding.evidence]))
        kept[place : place + 1] = [first.model_copy(update={"evidence": evidence})]
    return kept


def _say_the_same(one: Finding, other: Finding) -> bool:
    # Of two reports on one service, only one may have been able to name the culprit.
    is_vague = one.service is not None and None in (one.culprit, other.culprit)
    is_alike = (one.cause, one.service) == (other.cause, other.service)
    return is_alike and (is_vague or one.culprit == other.culprit)
