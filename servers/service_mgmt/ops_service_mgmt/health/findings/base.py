"""What the rules share."""

from ops_common.clues.lines import is_managers
from ops_common.clues.output import Output
from ops_common.clues.startup import got_going
from ops_common.results import Finding, Severity
from ops_service_mgmt.health.facts import ServiceHealth

_LIMITS = {
    "out_of_descriptors": ("LimitNOFILE",),
    "out_of_memory": ("MemoryMax", "LimitAS", "LimitDATA"),
    "task_limit": ("TasksMax", "LimitNPROC"),
    "file_size_limit": ("LimitFSIZE",),
}


def finding(
    facts: ServiceHealth,
    cause: str,
    summary: str,
    next_step: str,
    *evidence: str,
    severity: Severity = "critical",
    restart_helps: bool = False,
    culprit: str | None = None,
) -> Finding:
    return Finding(
        summary=summary,
        severity=severity,
        evidence=[*evidence, state_of(facts)],
        next_step=next_step,
        restart_helps=restart_helps,
        service=facts.name,
        cause=cause,
        culprit=culprit,
    )


def state_of(facts: ServiceHealth) -> str:
    parts = [f"{facts.unit} is {facts.manager_state}"]
    if facts.last_exit:
        parts.append(f"it {facts.last_exit.meaning}")
    if facts.restart_count:
        parts.append(f"automatic restarts: {facts.restart_count}")
    if facts.start_limit and facts.start_limit.hit:
        parts.append("it hit its start limit")
    return "; ".join(parts)


def output_of(facts: ServiceHealth, lines: list[str]) -> Output:
    return Output(facts.name, lines, facts.settings_files, facts.named_ports)


def was_at_work(facts: ServiceHealth, lines: list[str]) -> bool:
    return got_going(facts.name, facts.type, lines, facts.last_run_seconds)


def own_words(facts: ServiceHealth, lines: list[str]) -> Finding | None:
    """The cause that its log names, with the unit's limit if that is what it ran into."""
    found = output_of(facts, lines).finding(facts.condition, got_going=was_at_work(facts, lines))
    if found is None:
        return None
    names = _LIMITS.get(found.cause or "", ())
    limits = ", ".join(
        f"{name}={facts.directives[name]}" for name in names if name in facts.directives
    )
    summary = (
        f"{found.summary.removesuffix('.')}; its unit sets {limits}." if limits else found.summary
    )
    probe = [f"{facts.probe.url}: {facts.probe.detail}"] if facts.probe else []
    return found.amended(*probe, state_of(facts), summary=summary)


def systemd_says(facts: ServiceHealth, *words: str) -> str | None:
    """systemd's first line about the run that holds one of `words`, without the unit's name."""
    for line in facts.previous_log_lines or facts.last_log_lines:
        if is_managers(facts.name, line) and any(word in line for word in words):
            return line.removeprefix(f"{facts.unit}: ")
    return None
