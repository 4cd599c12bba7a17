"""What the host's figures mean. A rule is a function from the overview to its findings."""

from collections.abc import Callable, Iterator

from ops_common.results import Finding, worst_first
from ops_status.findings import capacity, stuck
from ops_status.findings.disks import disk_findings
from ops_status.overview import HostOverview

# Among findings of one severity, causes come before what they may have caused.
RULES: list[Callable[[HostOverview], Iterator[Finding]]] = [
    lambda host: disk_findings(host.disks),
    capacity.memory_short,
    capacity.memory_limit_near,
    capacity.kernel_table_full,
    capacity.task_limit_near,
    stuck.stopped,
    stuck.out_of_descriptors,
    stuck.blocked,
    capacity.cpu_throttled,
    capacity.cpu_stolen,
    capacity.storage_saturated,
    capacity.cpu_hogged,
    stuck.not_accepting,
    stuck.zombies,
]


def host_findings(host: HostOverview) -> list[Finding]:
    return worst_first(finding for rule in RULES for finding in rule(host)) or [_healthy(host)]


def _healthy(host: HostOverview) -> Finding:
    figures = []
    if host.cpu.percent is not None:
        figures.append(f"CPU {host.cpu.percent:.0f}%")
    if host.memory.percent is not None:
        figures.append(f"memory {host.memory.percent:.0f}%")
    figures += [f"fullest disk {it.percent}% ({it.mount})" for it in host.disks.filesystems[:1]]
    return Finding(
        summary=f"{host.host} looks healthy: {', '.join(figures) or 'no figure could be read'}.",
        severity="info",
        evidence=[*figures, "No process is stuck or close to a limit."],
        next_step="Nothing to do.",
        restart_helps=False,
        cause="healthy",
    )
