"""Findings about running short of memory, CPU, tasks or disk speed."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from ops_common.results import Finding
from ops_common.units import service_of
from ops_common.words import count, size
from ops_status.cgroups import Limit
from ops_status.overview import HostOverview

NEAR_PERCENT = 90
STARTING_UP = timedelta(seconds=1)

# Starting up to answer a question takes CPU, which is no finding.
_THIS_PROGRAM = re.compile(r"(\S+ )?(\S*/|-m )?ops[-_]assistant (mcp|ask|serve)\b")


def memory_short(host: HostOverview) -> Iterator[Finding]:
    memory = host.memory
    stalled = memory.pressure.full_percent if memory.pressure else 0
    if not (memory.percent and host.top_memory):
        return
    if memory.percent < NEAR_PERCENT and (memory.percent < 70 or stalled < 10):
        return
    top = host.top_memory[0]
    where = "container" if memory.total_bytes != memory.machine_total_bytes else "host"
    dominant = top.service is not None and top.memory_bytes > (memory.used_bytes or 0) / 3
    yield Finding(
        summary=f"The {where} is short of memory ({memory.percent:.0f}% of "
        f"{size(memory.total_bytes or 0)} used): {top} holds the most, {size(top.memory_bytes)}.",
        severity="critical" if memory.percent >= 95 or stalled >= 10 else "warning",
        evidence=[
            f"{size(memory.available_bytes or 0)} available; all tasks stalled on memory for "
            f"{stalled:.0f}% of the last 10 seconds",
            *(f"{it} holds {size(it.memory_bytes)}" for it in host.top_memory[:3]),
        ],
        next_step="See in the process_memory history whether it keeps growing. "
        "A restart frees leaked memory, but only for a while.",
        restart_helps=dominant,
        service=top.service if dominant else None,
        cause="out_of_memory",
    )


def memory_limit_near(host: HostOverview) -> Iterator[Finding]:
    for limit in host.memory.limits:
        if limit.percent >= NEAR_PERCENT and limit.group != "/":
            yield Finding(
                summary=f"{_name(limit)} is nearly out of memory: it uses {limit.percent:.0f}% "
                f"of its {size(limit.limit_bytes)} memory limit.",
                severity="critical" if limit.oom_kills else "warning",
                evidence=[
                    f"{limit.group}: {size(limit.used_bytes)} used, "
                    f"{count(limit.oom_kills, 'OOM kill')} so far"
                ],
                next_step="Raise the limit (MemoryMax=) or find the leak. A restart buys time.",
                restart_helps=service_of(limit.unit) is not None,
                service=service_of(limit.unit),
                cause="out_of_memory",
            )


def task_limit_near(host: HostOverview) -> Iterator[Finding]:
    for limit in host.task_limits:
        # A unit that is held to a task or two on purpose is always at its limit.
        if limit.percent >= NEAR_PERCENT and limit.limit > 4:
            yield Finding(
                summary=f"{_name(limit)} has {limit.tasks} processes and threads, against a task "
                f"limit of {limit.limit}; at the limit it can start no more.",
                severity="critical" if limit.tasks >= limit.limit else "warning",
                evidence=[f"{limit.group}: pids.current {limit.tasks}, pids.max {limit.limit}"],
                next_step="Raise TasksMax= or find the leak. A restart buys time.",
                restart_helps=service_of(limit.unit) is not None,
                service=service_of(limit.unit),
                cause="task_limit",
            )


def kernel_table_full(host: HostOverview) -> Iterator[Finding]:
    for table in host.kernel_tables:
        if table.percent >= NEAR_PERCENT:
            yield Finding(
                summary=f"The host is running out of {table.name}: {table.used:,} of the "
                f"{table.limit:,} that {table.setting} allows.",
                severity="critical",
                evidence=[f"{table.setting} = {table.limit}, {table.percent}% used"],
                next_step=f"Find what takes them, or raise {table.setting} with sysctl.",
                restart_helps=False,
                cause="kernel_table_full",
            )


def cpu_throttled(host: HostOverview) -> Iterator[Finding]:
    for limit in host.cpu.limits:
        if limit.throttled_percent >= 50 and not _is_own(host, limit):
            yield Finding(
                summary=f"{_name(limit)} is slow because its CPU quota of "
                f"{limit.quota_cores:.0%} of a core has it throttled "
                f"{limit.throttled_percent:.0f}% of the time.",
                severity="warning",
                evidence=[
                    f"{limit.group} uses {limit.percent:.0f}% of its quota",
                    f"The host's CPU is {host.cpu.percent}% busy",
                ],
                next_step="Raise the quota (CPUQuota=), or give it less work.",
                restart_helps=False,
                service=service_of(limit.unit),
                cause="cpu_throttled",
            )


def cpu_stolen(host: HostOverview) -> Iterator[Finding]:
    if (steal := host.cpu.steal_percent or 0) >= 30:
        yield Finding(
            summary=f"The hypervisor is taking {steal:.0f}% of this host's CPU time (steal).",
            severity="warning",
            evidence=[f"Steal {steal}%, user {host.cpu.user_percent}%"],
            next_step="Check the instance's CPU credits, or move it to another hypervisor.",
            restart_helps=False,
            cause="cpu_stolen",
        )


def cpu_hogged(host: HostOverview) -> Iterator[Finding]:
    settled = (it for it in host.top_cpu if datetime.now(UTC) - it.started > STARTING_UP)
    others = [it for it in settled if not _THIS_PROGRAM.match(it.command or "")]
    if not others:
        return
    top, busy, cores = others[0], host.cpu.percent or 0, host.cpu.cores
    # On a crowded host even a runaway loop gets little, but it always wants more.
    greedy = top.cpu_percent >= 25 or (top.state == "running" and top.cpu_percent >= 5)
    saturated = busy >= NEAR_PERCENT and greedy
    if saturated or top.cpu_percent >= max(80, 40 * cores):
        yield Finding(
            summary=f"{top} is the top user of CPU, with {top.cpu_percent:.0f}% of a core; "
            f"the host is {busy:.0f}% busy over {count(cores, 'core')}.",
            severity="warning",
            evidence=[
                f"Load average {host.cpu.load_average}",
                *(f"{it}: {it.cpu_percent:.0f}%, {it.command}" for it in others[:3]),
            ],
            next_step="See in its logs whether this is real work or a runaway loop.",
            restart_helps=False,
            service=top.service,
            cause="cpu_busy",
        )


def storage_saturated(host: HostOverview) -> Iterator[Finding]:
    pressure = host.disks.pressure
    waiting = pressure.full_percent if pressure else host.cpu.iowait_percent or 0
    for device in host.disks.devices[:1]:
        if waiting >= 25 and device.busy_percent >= 80:
            yield Finding(
                summary=f"Storage is the bottleneck: the disk {device.name} is "
                f"{device.busy_percent:.0f}% busy; tasks wait on it {waiting:.0f}% of the time.",
                severity="warning",
                evidence=[
                    f"{device.name} reads {size(device.read_bytes_per_second)} and writes "
                    f"{size(device.written_bytes_per_second)} a second, "
                    f"at {device.latency_ms} ms a request",
                    f"iowait {host.cpu.iowait_percent}%, load average {host.cpu.load_average}",
                ],
                next_step="Find the heavy reader or writer, and read the kernel log for errors.",
                restart_helps=False,
                cause="storage_slow",
            )


def _name(limit: Limit) -> str:
    fallback = "This container" if limit.group == "/" else f"The control group {limit.group}"
    return service_of(limit.unit) or limit.unit or fallback


def _is_own(host: HostOverview, limit: Limit) -> bool:
    return any(
        it.unit == limit.unit and _THIS_PROGRAM.match(it.command or "") for it in host.top_cpu[:1]
    )
