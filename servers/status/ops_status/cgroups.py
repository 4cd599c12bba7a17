"""Control groups, version 1 or 2: which unit a process is in, and the limits that bind it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from ops_common.results import Model
from ops_status.meters import Window
from ops_status.procfs import percent, read, read_counters, text

T = TypeVar("T")

# Version 1 writes "no limit" as the largest number of pages.
_UNLIMITED_BYTES = 2**62


class Limit(Model):
    group: str
    """The control group. `/` has limits only inside a container."""
    unit: str | None
    percent: float
    """How much of the limit is in use."""


class MemoryLimit(Limit):
    limit_bytes: int
    used_bytes: int
    """Without the cache that the kernel would drop first."""
    peak_bytes: int | None
    oom_kills: int


class CpuLimit(Limit):
    quota_cores: float
    throttled_percent: float
    """The share of scheduling periods in which the quota ran out."""


class TaskLimit(Limit):
    limit: int
    tasks: int


class Quota(NamedTuple):
    cores: float
    used_seconds: float
    periods: int
    throttled_periods: int


def groups_of(pid: int) -> dict[str, str]:
    """A process's group by controller. The key of version 2 is the empty name."""
    lines = (line.split(":", 2) for line in text(read(f"/proc/{pid}/cgroup")).splitlines())
    return {name: group for _, names, group in lines for name in names.split(",")}


def unit_of(group: str) -> str | None:
    return next(
        (part for part in reversed(group.split("/")) if part.endswith((".service", ".scope"))), None
    )


def lineage(groups: dict[str, str], controller: str) -> list[str]:
    """The groups whose limits bind a process: its own, and those above."""
    own = PurePosixPath(groups.get(controller) or groups.get("", "/"))
    return [str(group) for group in (own, *own.parents)]


def cpu_limits(window: Window[dict[str, Quota]]) -> list[CpuLimit]:
    limits = []
    for group, now in window.after.items():
        # A group newer than the window is judged on its whole life.
        then = window.before.get(group, Quota(now.cores, 0, 0, 0))
        limits.append(
            CpuLimit(
                group=group,
                unit=unit_of(group),
                quota_cores=round(now.cores, 2),
                percent=min(
                    percent(now.used_seconds - then.used_seconds, now.cores * window.seconds), 100
                ),
                throttled_percent=percent(
                    now.throttled_periods - then.throttled_periods, now.periods - then.periods
                ),
            )
        )
    return sorted(limits, key=lambda limit: -limit.throttled_percent)


class ControlGroups:
    def __init__(self, root: str = "/sys/fs/cgroup") -> None:
        self._root = root
        self._unified = os.path.exists(f"{root}/cgroup.controllers")

    def memory_limits(self, groups: Iterable[str] | None = None) -> list[MemoryLimit]:
        limits = self._read_each("memory", self._memory_limit, groups).values()
        return sorted(limits, key=lambda limit: -limit.percent)

    def task_limits(self, groups: Iterable[str] | None = None) -> list[TaskLimit]:
        limits = self._read_each("pids", self._task_limit, groups).values()
        return sorted(limits, key=lambda limit: -limit.percent)

    def quotas(self) -> dict[str, Quota]:
        return self._read_each("cpu", self._quota, None)

    def _read_each(
        self,
        controller: str,
        read_one: Callable[[str, str], T | None],
        groups: Iterable[str] | None,
    ) -> dict[str, T]:
        top = self._root if self._unified else f"{self._root}/{controller}"
        found = {}
        for group in groups or _walk(top):
            # The group has just ended, or this controller is not enabled for it.
            with suppress(OSError):
                if (value := read_one(top + group, group)) is not None:
                    found[group] = value
        return found

    def _memory_limit(self, folder: str, group: str) -> MemoryLimit | None:
        limits, usage, peak, events, cache = (
            (("max", "high"), "current", "peak", "events", b"inactive_file")
            if self._unified
            else (
                ("limit_in_bytes",),
                "usage_in_bytes",
                "max_usage_in_bytes",
                "oom_control",
                b"total_inactive_file",
            )
        )
        prefix = f"{folder}/memory."
        limit = min(_number(read(prefix + name)) or _UNLIMITED_BYTES for name in limits)
        if limit >= _UNLIMITED_BYTES:
            return None
        used = max(int(read(prefix + usage)) - read_counters(prefix + "stat").get(cache, 0), 0)
        return MemoryLimit(
            group=group,
            unit=unit_of(group),
            percent=percent(used, limit),
            limit_bytes=limit,
            used_bytes=used,
            peak_bytes=int(read(prefix + peak)) if os.path.exists(prefix + peak) else None,
            oom_kills=read_counters(prefix + events).get(b"oom_kill", 0),
        )

    def _task_limit(self, folder: str, group: str) -> TaskLimit | None:
        if (limit := _number(read(f"{folder}/pids.max"))) is None:
            return None
        tasks = int(read(f"{folder}/pids.current"))
        return TaskLimit(
            group=group,
            unit=unit_of(group),
            percent=percent(tasks, limit),
            limit=limit,
            tasks=tasks,
        )

    def _quota(self, folder: str, group: str) -> Quota | None:
        files = ("cpu.max",) if self._unified else ("cpu.cfs_quota_us", "cpu.cfs_period_us")
        quota, period = map(_number, b"".join(read(f"{folder}/{name}") for name in files).split())
        if quota is None or period is None:
            return None
        counters = read_counters(f"{folder}/cpu.stat")
        periods, throttled = counters[b"nr_periods"], counters[b"nr_throttled"]
        if self._unified:
            return Quota(quota / period, counters[b"usage_usec"] / 1e6, periods, throttled)
        # Version 1 counts CPU time in another controller, which the group may not be in.
        usage = f"{self._root}/cpuacct{group}/cpuacct.usage"
        used = int(read(usage)) / 1e9 if os.path.exists(usage) else throttled * quota / 1e6
        return Quota(quota / period, used, periods, throttled)


def _number(value: bytes) -> int | None:
    """None for `max` and `-1`, which mean no limit."""
    return int(value) if value.strip().isdigit() else None


def _walk(top: str, group: str = "") -> Iterator[str]:
    yield group or "/"
    with suppress(OSError):
        # A folder with two links has no subfolders, which saves listing most of them.
        if os.stat(top + group).st_nlink != 2:
            for name in [entry.name for entry in os.scandir(top + group) if entry.is_dir()]:
                yield from _walk(top, f"{group}/{name}")
