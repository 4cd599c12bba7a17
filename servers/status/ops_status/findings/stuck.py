"""Findings about processes that are alive and cannot work."""

from collections.abc import Iterator

from ops_common.results import Finding
from ops_common.words import count
from ops_status.overview import HostOverview


def stopped(host: HostOverview) -> Iterator[Finding]:
    for process in host.suspects.stopped:
        by = "a debugger" if process.state == "traced" else "a signal (SIGSTOP)"
        yield Finding(
            summary=f"{process} is hung: its process was stopped by {by}, so it does no work.",
            severity="critical",
            evidence=[f"Process {process.pid} is in state T ({process.state}): {process.command}"],
            next_step=f"Resume it with `kill -CONT {process.pid}`, or restart {process.service}.",
            restart_helps=True,
            service=process.service,
            cause="process_stopped",
        )


def blocked(host: HostOverview) -> Iterator[Finding]:
    for process in host.suspects.blocked:
        yield Finding(
            summary=f"{process} is stuck in uninterruptible I/O (state D), waiting in the "
            f"kernel's {process.waiting_in or 'storage code'}.",
            severity="warning",
            evidence=[
                f"Process {process.pid} did not run between two looks: {process.command}",
                f"Load average {host.cpu.load_average}, iowait {host.cpu.iowait_percent}%",
            ],
            next_step="Check the disk or mount that it uses. A restart cannot end such a wait.",
            restart_helps=False,
            service=process.service,
            cause="process_blocked",
        )


def out_of_descriptors(host: HostOverview) -> Iterator[Finding]:
    for process in host.suspects.near_descriptor_limit:
        held, used, limit = process.open, process.descriptors or 0, process.descriptor_limit or 0
        groups = {f"{kind}s": number for kind, number in held.by_kind.items()}
        specific = {f"copies of {path}": number for path, number in held.most_repeated.items()}
        specific["sockets in CLOSE_WAIT"] = held.tcp_connections.get("close_wait", 0)
        groups = {name: n for name, n in specific.items() if 2 * n > used} or groups
        mostly = max(groups, key=groups.__getitem__, default="files")
        exhausted = used >= limit - 1
        yield Finding(
            summary=f"{process} {'has run' if exhausted else 'is running'} out of file "
            f"descriptors: {used} open files against a limit of {limit}, mostly {mostly}.",
            severity="critical" if exhausted else "warning",
            evidence=[
                f"Descriptors by kind: {held.by_kind}",
                *([f"TCP sockets by state: {held.tcp_connections}"] * bool(held.tcp_connections)),
            ],
            next_step="A restart frees them for a while. Fix the leak, or raise LimitNOFILE=.",
            restart_helps=process.service is not None,
            service=process.service,
            cause="out_of_descriptors",
        )


def not_accepting(host: HostOverview) -> Iterator[Finding]:
    for listener in host.suspects.not_accepting:
        owner, waiting = listener.owner, count(listener.accept_queue or 0, "connection")
        service = owner.service if owner else None
        yield Finding(
            summary=f"{owner or f'A process of {listener.user}'} is hung or overloaded: it is not "
            f"accepting connections on port {listener.port}, with {waiting} waiting.",
            severity="warning",
            evidence=[f"The accept queue of {listener.address}:{listener.port} did not shrink"],
            next_step="Restart it, then check that the queue drains.",
            restart_helps=service is not None,
            service=service,
            cause="not_accepting",
        )


def zombies(host: HostOverview) -> Iterator[Finding]:
    for parent in host.suspects.zombie_parents:
        yield Finding(
            summary=f"{parent} has left {parent.zombies} zombie processes uncollected.",
            severity="warning",
            evidence=[f"{parent.zombies} children of process {parent.pid} are in state Z"],
            next_step="A restart clears them. The program should wait for its children.",
            restart_helps=parent.service is not None,
            service=parent.service,
            cause="zombies",
        )
