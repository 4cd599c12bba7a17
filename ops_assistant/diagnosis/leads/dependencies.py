"""From a service to the other service that lets it down."""

import asyncio
import re

from ops_assistant.diagnosis.facts import Health, ServiceRow
from ops_assistant.diagnosis.leads.case import Case, confirmed
from ops_common.clues.culprits import ports_in
from ops_common.results import Finding

CANDIDATES_EXAMINED = 16

_THIS_HOST = re.compile(r"(?:localhost|127\.[\d.]+|\[?::1?\]?|0\.0\.0\.0):\d+|port \d+|/.*")
# Stopped for most of a host's life, and never anybody's upstream.
_PLUMBING = re.compile(
    r"systemd-|initrd-|modprobe@|user(?:-runtime-dir)?@|.*getty|emergency|rescue|apt-|dpkg-|e2scrub"
    r"|fstrim|ldconfig|kmod-|rc-local|man-db|logrotate|plymouth|cloud-"
)
_USUAL_OWNERS = {
    2181: "zookeeper",
    2379: "etcd",
    3306: "mysql|mariadb",
    5432: "postgres",
    5672: "rabbitmq",
    6379: "redis|valkey",
    6432: "pgbouncer",
    8200: "vault",
    8500: "consul",
    9092: "kafka",
    9200: "elasticsearch|opensearch",
    11211: "memcached",
    27017: "mongo",
}


async def why_the_dependency_is_down(case: Case, finding: Finding) -> list[Finding]:
    other = finding.culprit or ""
    blamed = await _blame(case, finding, other, f"its dependency {other} is down")
    was_refused = any(line.startswith("Dependency failed") for line in case.health.last_log_lines)
    if blamed and blamed[1].cause == "stopped" and case.gave_up and not was_refused:
        step = f"Restart {case.health.name}, which starts {other} too."
        return [blamed[0].amended(next_step=step, restart_helps=True)]
    return blamed or [finding]


async def what_it_waits_for(case: Case, finding: Finding) -> list[Finding]:
    for row in await _down(case):
        if row.state == "starting":
            return await _blame(case, finding, row.name, f"it waits for {row.name}") or [finding]
    return [finding]


async def what_displaced_it(case: Case, finding: Finding) -> list[Finding]:
    rivals = [name for name in case.health.conflicts if not name.endswith(".target")]
    listing = await case.investigation.services() if rivals else None
    for row in listing.services if listing else ():
        if row.name in rivals and row.state == "running":
            reason = f"it was stopped to make way for {row.name}, which conflicts with it"
            step = f"Decide which should run: starting this one stops {row.name}."
            return [case.because(finding, reason, next_step=step, restart_helps=False)]
    return [finding]


async def who_should_answer(case: Case, finding: Finding) -> list[Finding]:
    address = finding.culprit
    if cut_off := case.sandbox("PrivateNetwork", "IPAddressDeny"):
        reason = f"its own {cut_off} cuts it off from {address or 'the network'}"
        return [case.because(finding, reason, next_step="Ease that setting in its unit.")]
    if address is None:
        return await _guess_upstream(case, finding) or [finding]
    if not _THIS_HOST.fullmatch(address):
        return [finding]
    port = next(iter(ports_in(address)), None)
    network = await case.investigation.network(port) if port else None
    for listener in network.listeners if network else ():
        other = listener.owner.service if listener.owner else None
        reason = f"{other} does not answer on {address}"
        if other and (blamed := await _blame(case, finding, other, reason)):
            return blamed
        return _answers_again(case, finding, f"{listener.address}:{port}")
    if network:
        finding = finding.amended(f"Nothing listens on port {port}")
    if other := await _stopped_owner(case, address, port):
        reason = f"its connection to {other} at {address} is refused"
        return await _blame(case, finding, other, reason) or [finding]
    return await _blame_declared(case, finding, address) or [finding]


async def _guess_upstream(case: Case, finding: Finding) -> list[Finding]:
    """Where an error names no address, the ports in the service's settings stand in."""
    for port in case.health.named_ports[:3]:
        if other := await _stopped_owner(case, f"port {port}", port):
            return await _blame(case, finding, other, f"it cannot reach {other} on port {port}")
    return await _blame_declared(case, finding, "a server it calls")


def _answers_again(case: Case, finding: Finding, listening: str) -> list[Finding]:
    if finding.cause != "upstream_refused":
        return [finding]
    host = listening.rpartition(":")[0]
    asked = (finding.culprit or "").rpartition(":")[0].strip("[]")
    if asked not in ("", "localhost", host) and host not in ("0.0.0.0", "::"):
        reason = f"it connects to {finding.culprit}, but that server listens only on {listening}"
        return [case.because(finding, reason, next_step="Make the two addresses agree.")]
    if case.is_up:
        return []
    reason = f"its connection to {finding.culprit} was refused; that server listens now"
    return [case.because(finding, reason, next_step="Restart it.", restart_helps=True)]


async def _blame(case: Case, finding: Finding, other: str, reason: str) -> list[Finding]:
    """The finding with the other service's cause in it, then that service's own finding."""
    theirs = await case.explain_other(other)
    if not theirs or theirs[0].severity == "info":
        return []
    # At the end of a chain is the one to fix; the links between would crowd it out of a summary.
    chained = theirs[0].cause == "dependency_down" and len(theirs) > 1
    root = theirs[1] if chained else theirs[0]
    own = case.because(
        confirmed(finding),
        f"{reason}: {root.summary}",
        *theirs[0].evidence[:3],
        next_step=f"Fix {root.service or other} first. {root.next_step}",
        restart_helps=False,
        cause="dependency_down",
        culprit=other,
    )
    return [own, root]


async def _blame_declared(case: Case, finding: Finding, address: str) -> list[Finding]:
    declared = {*case.health.requires, *case.health.wants}
    for row in await _down(case):
        if row.name in declared and row.state != "stopped":
            reason = f"it cannot reach {address}, and its dependency {row.name} is down"
            return await _blame(case, finding, row.name, reason)
    return []


async def _stopped_owner(case: Case, address: str, port: int | None) -> str | None:
    """The service that is down and would listen at `address`."""
    rows = await _down(case)
    usual = _USUAL_OWNERS.get(port or 0)
    declared = {*case.health.requires, *case.health.wants}
    rows.sort(key=lambda row: row.name not in declared)
    checks = (case.investigation.health(row.name) for row in rows[:CANDIDATES_EXAMINED])

    def mentions(other: Health) -> bool:
        if port is None:
            return address in f"{other.command} {other.last_log_lines}"
        # Another client of the same server names the port too, in its own complaint.
        calls_it = any(it.culprit == address for it in other.findings)
        return not calls_it and port in other.named_ports + ports_in(
            "\n".join(other.last_log_lines)
        )

    owners = [other.name for other in await asyncio.gather(*checks) if other and mentions(other)]
    owners += [row.name for row in rows if usual and re.match(usual, row.name)]
    owners += [row.name for row in rows if row.name in re.split(r"[/.]", address)[:-1] and not port]
    return next(iter(owners), None)


async def _down(case: Case) -> list[ServiceRow]:
    listing = await case.investigation.services()
    return [
        row
        for row in (listing.services if listing else ())
        if row.state not in ("running", "finished")
        and row.name != case.health.name
        and not _PLUMBING.match(row.name)
    ]
