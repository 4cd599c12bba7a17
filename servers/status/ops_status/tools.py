"""The status server's tools, resource and prompts."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from pydantic import Field

from ops_common.results import MAX_RESULT_BYTES, R, fit, worst_first
from ops_common.server import Server
from ops_status import prompts
from ops_status.cgroups import ControlGroups
from ops_status.cpu import CpuUsage
from ops_status.disks import DiskUsage
from ops_status.findings import host_findings
from ops_status.findings.disks import disk_findings
from ops_status.history import KEPT_MINUTES, Metric, MetricHistory
from ops_status.host import Host
from ops_status.memory import MemoryInfo, memory_info
from ops_status.meters import ticking
from ops_status.network import NetworkInfo
from ops_status.overview import HostOverview
from ops_status.processes import ProcessInfo, ProcessList, SortKey
from ops_status.survey import Survey


def register(server: Server) -> None:
    host = Host(server.config, server.may_read, ControlGroups())
    tools = StatusTools(host)

    @asynccontextmanager
    async def sampling() -> AsyncIterator[None]:
        with ticking(host.background_jobs):
            yield

    server.lifespans.append(sampling)
    for tool in (
        *(tools.get_host_overview, tools.get_cpu_usage, tools.get_memory_info),
        *(tools.get_disk_usage, tools.list_processes, tools.get_process_info),
        *(tools.get_network_info, tools.get_metric_history),
    ):
        server.read_tool(tool)
    server.prompt()(prompts.triage_host)
    server.prompt()(prompts.investigate_service)

    @server.resource("ops://host/current-metrics", mime_type="application/json")
    def current_metrics() -> str:
        """This host's CPU, memory, disks, top processes and findings, right now."""
        return tools.get_host_overview().model_dump_json()


class StatusTools:
    """These block, so the MCP SDK runs each call in a thread."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def get_host_overview(self) -> HostOverview:
        """Start here for "how is this host?": findings that name causes, with CPU, memory, disks
        and top processes. Not for one service's state or logs."""
        survey = Survey()
        overview = self._host.overview(survey)
        disks = fit(overview.disks, "filesystems", MAX_RESULT_BYTES // 4)
        overview = overview.model_copy(update={"findings": host_findings(overview), "disks": disks})
        return _finished(overview, survey, "top_memory", "top_cpu", "findings")

    def get_cpu_usage(self) -> CpuUsage:
        """CPU use now, with iowait, steal, load, pressure and throttled cgroups. For who uses it,
        call list_processes."""
        survey = Survey()
        return _finished(self._host.cpu.usage(survey), survey)

    def get_memory_info(self) -> MemoryInfo:
        """Memory, swap, pressure, OOM kills and cgroup limits. Judge by available_bytes. For who
        uses it, call list_processes."""
        survey = Survey()
        return _finished(memory_info(survey, self._host.groups), survey)

    def get_disk_usage(
        self, path: Annotated[str, Field(max_length=4096)] = "", largest: bool = False
    ) -> DiskUsage:
        """Space, inodes, time to full and I/O. Shows what fills a full filesystem, or any with
        `largest` (up to 3 s). `path` picks one filesystem and adds that path's owner and mode."""
        survey = Survey()
        usage = self._host.disks.usage(survey, path, largest)
        usage = usage.model_copy(update={"findings": worst_first(disk_findings(usage))[:8]})
        return _finished(usage, survey, "filesystems")

    def list_processes(
        self,
        sort_by: SortKey = "cpu",
        limit: Annotated[int, Field(ge=1, le=500)] = 10,
        name: Annotated[str, Field(max_length=200)] = "",
    ) -> ProcessList:
        """The top processes, with unit and state. `name` is text to find in the name, unit or
        command."""
        survey = Survey()
        listing = self._host.processes.view(survey).listing(sort_by, limit, name)
        return _finished(listing, survey, "processes")

    def get_process_info(self, pid: Annotated[int, Field(ge=1)]) -> ProcessInfo:
        """One process in depth: what it waits in, open files, sockets and limits. Use it when
        one is stuck or leaks, not to find it."""
        survey = Survey()
        return _finished(self._host.processes.info(survey, pid), survey)

    def get_network_info(self, port: Annotated[int, Field(ge=0, le=65535)] = 0) -> NetworkInfo:
        """Listening ports with owners and accept queues, TCP states and traffic. `port` picks one
        local port. Use it for a taken or refusing port. It connects to nothing."""
        survey = Survey()
        return _finished(self._host.network.info(survey, port), survey, "listeners")

    def get_metric_history(
        self, metric: Metric, minutes: Annotated[int, Field(ge=1, le=KEPT_MINUTES)] = 60
    ) -> MetricHistory:
        """A metric over time, for "since when?" and leaks. Not for the present value."""
        survey = Survey()
        return _finished(self._host.history.read(survey, metric, minutes), survey, "series")


def _finished(result: R, survey: Survey, *lists_to_cut: str) -> R:
    result = result.model_copy(update={"coverage": survey.coverage})
    for field in lists_to_cut:
        result = fit(result, field)
    return result
