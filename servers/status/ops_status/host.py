"""This machine's collectors, and what is made from several of them: the overview and history."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from ops_common.settings import Settings
from ops_status.cgroups import ControlGroups
from ops_status.cpu import Cpu
from ops_status.descriptors import deleted_files, scan_descriptors
from ops_status.disks import Disks
from ops_status.history import History, Metric, Sample
from ops_status.memory import memory_info
from ops_status.meters import LONGEST_WINDOW_SECONDS, Periodic
from ops_status.network import Network
from ops_status.overview import HostOverview, read_kernel_tables
from ops_status.processes import Process, Processes, ProcessView, SortKey
from ops_status.survey import Survey
from ops_status.suspects import find_suspects

TOP_PROCESSES = 5
SERIES_KEPT = 12


class Host:
    def __init__(
        self, settings: Settings, may_read: Callable[[str], bool], groups: ControlGroups
    ) -> None:
        self.name = settings.host_name
        self.groups = groups
        self.cpu = Cpu(self.groups)
        self.disks = Disks()
        self.network = Network()
        self.processes = Processes(self.groups, self.cpu, may_read)
        self.history = History(lambda: settings.state_file("history.db", "status"), self._samples)

    @property
    def background_jobs(self) -> list[Periodic]:
        return [
            *(self.cpu.times, self.processes.table, self.cpu.quotas),
            *(self.disks.traffic, self.network.traffic, self.disks.space, self.history),
        ]

    def overview(self, survey: Survey) -> HostOverview:
        cpu = self.cpu.usage(survey)
        view = self.processes.view(survey)
        descriptors = scan_descriptors(survey)
        return HostOverview(
            host=self.name,
            kernel=os.uname().release,
            uptime_seconds=int(time.clock_gettime(time.CLOCK_BOOTTIME)),
            cpu=cpu,
            memory=memory_info(survey, self.groups),
            disks=self.disks.usage(survey, descriptors=descriptors),
            process_states=Counter(stat.state for stat in view.window.after.values()),
            top_cpu=_top(view, "cpu"),
            top_memory=_top(view, "memory"),
            suspects=find_suspects(survey, view, descriptors, self.network),
            deleted_files=deleted_files(survey, descriptors),
            task_limits=self.groups.task_limits()[:3],
            kernel_tables=read_kernel_tables(survey),
        )

    def _samples(self) -> Iterator[Sample]:
        survey = Survey()
        cpu = self.cpu.usage(survey, LONGEST_WINDOW_SECONDS)
        memory = memory_info(survey, self.groups)
        single: list[tuple[Metric, str, float | None]] = [
            ("cpu", "busy", cpu.percent),
            ("cpu", "iowait", cpu.iowait_percent),
            ("cpu", "steal", cpu.steal_percent),
            ("load", "1 minute", cpu.load_average[0] if cpu.load_average else None),
            ("memory", "used", memory.percent),
            ("swap", "used", memory.swap.percent if memory.swap else None),
        ]
        yield from ((metric, name, value) for metric, name, value in single if value is not None)
        writable = (it for it in self.disks.filesystems(survey)[0].values() if not it.read_only)
        for filesystem in sorted(writable, key=lambda it: -it.percent)[:SERIES_KEPT]:
            yield "disk", filesystem.mount, filesystem.percent
            yield "inodes", filesystem.mount, filesystem.inode_percent
        devices = self.disks.devices(survey, LONGEST_WINDOW_SECONDS)
        for device in devices[: SERIES_KEPT // 2]:
            yield "disk_io", f"{device.name} read", device.read_bytes_per_second
            yield "disk_io", f"{device.name} written", device.written_bytes_per_second
        interfaces = self.network.interfaces(survey, LONGEST_WINDOW_SECONDS)
        for interface in interfaces[: SERIES_KEPT // 2]:
            yield "network", f"{interface.name} received", interface.received_bytes_per_second
            yield "network", f"{interface.name} sent", interface.sent_bytes_per_second
        # No caller is asking, and history holds no command lines.
        view = ProcessView(survey, self.processes.table.window(), may_read=lambda _: False)
        for it in _top(view, "cpu"):
            yield "process_cpu", it.service or it.name, it.cpu_percent
        for it in _top(view, "memory"):
            yield "process_memory", it.service or it.name, it.memory_bytes
        for it in _top(view, "descriptors"):
            yield "process_descriptors", it.service or it.name, it.descriptors or 0


def _top(view: ProcessView, sort_by: SortKey) -> list[Process]:
    return list(islice(view.ranked(sort_by), TOP_PROCESSES))
