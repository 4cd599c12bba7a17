"""What is wrong with the whole host."""

import asyncio
import re
from itertools import chain

from ops_assistant.diagnosis.facts import Groups, Overview
from ops_assistant.diagnosis.investigation import Investigation
from ops_assistant.diagnosis.ranking import is_cause, without_repeats
from ops_assistant.diagnosis.service import explain_service
from ops_common.clues import quoting
from ops_common.results import Finding, worst_first
from ops_common.words import count

SERVICES_EXAMINED = 16
ERROR_MINUTES = 10

_TROUBLED = ("failed", "restarting", "starting", "stopping")
_KERNEL_TROUBLE = (
    (
        "out_of_memory",
        r"Killed process \d+",
        "The kernel ran out of memory and killed a process",
        "See the process_memory history for what grew.",
    ),
    (
        "storage_error",
        r"I/O error|-fs error|Remounting filesystem read-only|nfs: server \S+ not responding",
        "The kernel reports storage errors",
        "Check that disk or mount.",
    ),
)


async def explain_host(investigation: Investigation) -> list[Finding]:
    asking_errors = investigation.ask(Groups, "get_recent_errors", minutes=ERROR_MINUTES)
    errors = asyncio.ensure_future(asking_errors)
    overview, services = await asyncio.gather(
        investigation.overview(), _explain_services(investigation, errors)
    )
    own = overview.findings if overview else []
    trouble = [it for it in (*own, *services, *_kernel(await errors)) if it.severity != "info"]
    if trouble:
        return without_repeats(worst_first(sorted(trouble, key=lambda it: not is_cause(it))))
    (healthy,) = (await investigation.require(Overview, "get_host_overview")).findings
    if listing := await investigation.services():
        running = listing.states.get("running", 0)
        verdict = f"{count(running, 'service')} running and none failed"
    else:
        verdict = "its services could not be checked"
    summary = f"{healthy.summary.removesuffix('.')}; {verdict}."
    return [healthy.model_copy(update={"summary": summary})]


async def _explain_services(
    investigation: Investigation, errors: asyncio.Future[Groups | None]
) -> list[Finding]:
    """Those that are in trouble, have a health probe or log errors."""
    if (listing := await investigation.services()) is None:
        return []
    running = {row.name for row in listing.services if row.state == "running"}
    examined: set[str] = set()

    async def examine(names: list[str]) -> list[list[Finding]]:
        new = [name for name in dict.fromkeys(names) if name not in examined]
        room = SERVICES_EXAMINED - len(examined)
        if left_out := ", ".join(new[room:][:30]):
            investigation.miss("services", "partial", f"Left out: {left_out}")
        examined.update(new[:room])
        return await asyncio.gather(*(explain_service(investigation, name) for name in new[:room]))

    async def examine_noisy() -> list[list[Finding]]:
        groups = logged.groups if (logged := await errors) else []
        return await examine(
            [name for group in groups for name in group.sources if name in running]
        )

    troubled = [row.name for row in listing.services if row.state in _TROUBLED]
    probed = [name for name in listing.probed if name in running]
    explained = chain(*await asyncio.gather(examine(troubled + probed), examine_noisy()))
    # A root cause before the services that it brought down.
    firsts = [findings[0] for findings in explained if findings]
    return sorted(firsts, key=lambda it: it.cause in ("dependency_down", "upstream_refused"))


def _kernel(errors: Groups | None) -> list[Finding]:
    groups = [it for it in errors.groups if "kernel" in it.sources] if errors else []
    return [
        Finding(
            summary=quoting(summary, group.sample),
            severity="warning",
            evidence=[group.sample, f"{count(group.count, 'time')} in {ERROR_MINUTES} minutes"],
            next_step=next_step,
            restart_helps=False,
            cause=cause,
        )
        for group in groups
        for cause, pattern, summary, next_step in _KERNEL_TROUBLE
        if re.search(pattern, group.sample)
    ]
