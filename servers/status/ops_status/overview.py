"""The whole host in one result."""

from contextlib import suppress

from pydantic import Field

from ops_common.results import Finding, Model, Result
from ops_status.cgroups import TaskLimit
from ops_status.cpu import CpuUsage
from ops_status.descriptors import OpenFile
from ops_status.disks import DiskUsage
from ops_status.memory import MemoryInfo
from ops_status.processes import Process
from ops_status.procfs import percent, read
from ops_status.survey import Survey
from ops_status.suspects import Suspects


class KernelTable(Model):
    """A table of the whole machine that, once full, makes every program fail."""

    name: str
    setting: str
    used: int
    limit: int
    percent: float


class HostOverview(Result):
    findings: list[Finding] = Field(default_factory=list)
    """Worst first. A healthy host has one, of severity `info`."""
    host: str
    kernel: str
    uptime_seconds: int
    cpu: CpuUsage
    memory: MemoryInfo
    disks: DiskUsage
    process_states: dict[str, int]
    top_cpu: list[Process]
    top_memory: list[Process]
    suspects: Suspects
    deleted_files: list[OpenFile]
    task_limits: list[TaskLimit]
    kernel_tables: list[KernelTable]


def read_kernel_tables(survey: Survey) -> list[KernelTable]:
    tables = []

    def add(name: str, setting: str, used: bytes) -> None:
        limit = int(read(f"/proc/sys/{setting.replace('.', '/')}"))
        share = percent(int(used), limit)
        tables.append(
            KernelTable(name=name, setting=setting, used=int(used), limit=limit, percent=share)
        )

    with survey.reading("kernel tables"):
        add("open files", "fs.file-max", read("/proc/sys/fs/file-nr").split()[0])
        add("process ids", "kernel.pid_max", read("/proc/loadavg").split()[3].partition(b"/")[2])
        # Only a host with a firewall or NAT tracks connections.
        with suppress(FileNotFoundError):
            tracked = read("/proc/sys/net/netfilter/nf_conntrack_count")
            add("tracked connections", "net.netfilter.nf_conntrack_max", tracked)
    return tables
