"""From a hung or killed service to what the kernel knows of its process."""

from datetime import timedelta

from ops_assistant.diagnosis.facts import Matches, Process
from ops_assistant.diagnosis.leads.case import Case
from ops_common.results import Finding

SPINNING_PERCENT = 50
SAME_MOMENT = timedelta(seconds=3)


async def what_it_is_doing(case: Case, finding: Finding) -> list[Finding]:
    pid = case.health.pid
    process = await case.investigation.ask(Process, "get_process_info", pid=pid) if pid else None
    if process is None:
        return [finding]
    evidence = (
        f"Process {pid} is {process.state} in {process.waiting_in or 'its own code'}, "
        f"at {process.cpu_percent:.0f}% of a core, with {process.threads} thread(s)"
    )
    if process.cpu_percent < SPINNING_PERCENT:
        return [finding.amended(evidence)]
    summary = (
        f"{finding.summary.removesuffix('.')}, and it spins at {process.cpu_percent:.0f}% CPU."
    )
    return [finding.amended(evidence, summary=summary)]


async def which_mount_is_dead(case: Case, finding: Finding) -> list[Finding]:
    overview = await case.investigation.overview()
    for dead in overview.findings if overview else ():
        if dead.cause == "dead_mount":
            summary = (
                f"{case.health.name} is stuck in uninterruptible I/O (state D), "
                f"and the mount {dead.culprit} is unresponsive."
            )
            changes = {"summary": summary, "next_step": dead.next_step, "culprit": dead.culprit}
            return [finding.amended(*dead.evidence, severity="critical", **changes)]
    return [finding]


async def whether_the_kernel_killed_it(case: Case, finding: Finding) -> list[Finding]:
    """Only some setups let the service manager see an OOM kill. The kernel's log always does."""
    if (ended := case.health.state_since) is None:
        return [finding]
    kills = await case.investigation.ask(
        Matches,
        "search_log_by_keyword",
        keyword="Killed process",
        service="kernel",
        since=(ended - SAME_MOMENT).isoformat(),
        until=(ended + SAME_MOMENT).isoformat(),
    )
    for kill in kills.matches if kills else ():
        whose = "its control group" if "cgroup" in kill.text else "the host"
        return [
            case.because(
                finding,
                f"{whose} ran out of memory, and the kernel's OOM killer ended it",
                kill.text,
                next_step="Give it more memory or find the leak. A restart only buys time.",
                cause="out_of_memory",
            )
        ]
    return [finding]
