"""From a port to the process that holds it."""

from urllib.parse import urlsplit

from ops_assistant.diagnosis.facts import Listener, Process
from ops_assistant.diagnosis.leads.case import Case, confirmed
from ops_common.results import Finding
from ops_common.text import clip


async def who_holds_the_port(case: Case, finding: Finding) -> list[Finding]:
    health = case.health
    if (finding.culprit or "").startswith("/"):
        reason = f"the address of its socket {finding.culprit} is already in use"
        step = "If nothing listens on it, delete that stale socket file."
        return [case.because(finding, reason, next_step=step)]
    stated = [int(finding.culprit)] if finding.culprit else []
    # A port that is not in the error itself is a guess, so the others are tried too.
    certain = bool(stated) and str(stated[0]) in finding.evidence[0]
    network = await case.investigation.network(stated[0] if certain else 0)
    if network is None:
        return [finding]
    listeners = [it for it in network.listeners if not (it.owner and it.owner.pid == health.pid)]
    taken = [it for port in (*stated, *health.named_ports) for it in listeners if it.port == port]
    if taken:
        return [await _held(case, confirmed(finding), taken[0])]
    if case.is_up:
        return []
    if certain and case.gave_up:
        reason = f"port {stated[0]} was already in use; it is free now"
        evidence = f"Nothing listens on port {stated[0]}"
        return [case.because(finding, reason, evidence, next_step="Start it.", restart_helps=True)]
    others = [f"{it.port} ({it.owner.service or it.owner.name})" for it in listeners if it.owner]
    if certain or not others:
        return [finding]
    reason = (
        f"its address is already in use; it names no port, and these are taken: {', '.join(others)}"
    )
    return [case.because(finding, reason, culprit=None)]


async def _held(case: Case, finding: Finding, listener: Listener) -> Finding:
    evidence = [f"{listener.protocol} {listener.address}:{listener.port} has a listener"]
    holder = f"a process of the account {listener.user}"
    if owner := listener.owner:
        holder = str(owner)
        if process := await case.investigation.ask(Process, "get_process_info", pid=owner.pid):
            started = f"{process.started:%Y-%m-%d %H:%M:%S} UTC"
            evidence.append(f"Process {owner.pid} has run since {started}: {process.command}")
            if not owner.service:
                holder = f"{owner.name} (pid {owner.pid}: {clip(process.command or '?', 90)})"
    return case.because(
        finding,
        f"port {listener.port} is already in use by {holder}",
        *evidence,
        next_step=f"Stop {holder}, or move one of the two to another port.",
        culprit=str(listener.port),
    )


async def where_it_listens(case: Case, finding: Finding) -> list[Finding]:
    network, probe = await case.investigation.network(), case.health.probe
    if not (network and probe):
        return [finding]
    own = [
        f"{it.address}:{it.port}"
        for it in network.listeners
        if it.protocol == "tcp" and it.owner and it.owner.service == case.health.name
    ]
    if not own:
        return [finding.amended("It listens on no TCP port")]
    return [
        case.because(
            finding,
            f"it listens on {', '.join(own[:3])}, not on {urlsplit(probe.url).netloc}, where its "
            "health probe's connection is refused",
            next_step="Correct the service's address, or its health_url.",
            restart_helps=False,
            cause="wrong_port",
        )
    ]
