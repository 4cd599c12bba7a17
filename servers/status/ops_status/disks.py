"""Filesystems and the devices under them."""

import math
import os
import time

import psutil
from pydantic import Field

from ops_common.owners import PathFacts
from ops_common.results import Finding, Model, Result
from ops_status.contents import Contents, start_examining
from ops_status.descriptors import Descriptors, scan_descriptors
from ops_status.meters import LONGEST_WINDOW_SECONDS, SHORTEST_WINDOW_SECONDS, Meter, Window
from ops_status.mounts import Mount, Space, read_space
from ops_status.paths import locate
from ops_status.procfs import Pressure, percent, read_pressure, text
from ops_status.survey import Survey

FULL_PERCENT = 90
FILLING_SECONDS = 3600
GROWTH_SECONDS = 15
DEVICES_SHOWN = 12
# How long to look for what fills a filesystem: unasked, and when asked.
QUICK_WALK_SECONDS, LONG_WALK_SECONDS = 0.5, 3.0


class Filesystem(Model):
    mount: str
    device: str
    type: str
    total_bytes: int
    used_bytes: int
    available_bytes: int
    percent: int
    """As `df` counts it: without the blocks reserved for root, rounded up."""
    inodes: int
    inode_percent: int
    read_only: bool
    forced_read_only: bool
    """The kernel refuses writes although it is mounted for them, as after disk errors."""
    growth_bytes_per_second: int
    seconds_to_full: int | None
    contents: Contents | None = None

    @property
    def is_full(self) -> bool:
        return not self.read_only and max(self.percent, self.inode_percent) >= FULL_PERCENT

    @property
    def is_filling(self) -> bool:
        return self.seconds_to_full is not None and self.seconds_to_full < FILLING_SECONDS


class DeadMount(Model):
    mount: str
    device: str
    problem: str


class Device(Model):
    name: str
    read_bytes_per_second: int
    written_bytes_per_second: int
    busy_percent: float
    latency_ms: float | None


class DiskUsage(Result):
    filesystems: list[Filesystem]
    """Fullest first."""
    dead_mounts: list[DeadMount]
    devices: list[Device]
    pressure: Pressure | None
    path: PathFacts | None = None
    findings: list[Finding] = Field(default_factory=list)


class Disks:
    def __init__(self) -> None:
        self.space = Meter(read_space, every_seconds=10, keep_seconds=GROWTH_SECONDS)
        self.traffic = Meter(
            lambda: psutil.disk_io_counters(perdisk=True, nowrap=False),
            every_seconds=2,
            keep_seconds=LONGEST_WINDOW_SECONDS,
        )

    def usage(
        self,
        survey: Survey,
        path: str = "",
        largest: bool = False,
        descriptors: Descriptors | None = None,
    ) -> DiskUsage:
        filesystems, dead = self.filesystems(survey)
        facts = None
        if path:
            mount, facts = locate(survey, path)
            dead = [each for each in dead if each.mount == text(mount.point)]
            # The path may lie under a bind mount, which has a read-only state of its own.
            filesystems = {
                other: each.model_copy(update={"read_only": mount.read_only})
                for other, each in filesystems.items()
                if other.device == mount.device
            }
        if wanted := [m for m, it in filesystems.items() if largest or it.is_full or it.is_filling]:
            descriptors = descriptors or scan_descriptors(survey)
            calls = {
                mount: start_examining(
                    survey, mount, descriptors, _walk_seconds(filesystems[mount], largest)
                )
                for mount in wanted
            }
            for mount, call in calls.items():
                contents = survey.attempt(f"contents of {text(mount.point)}", call)
                filesystems[mount] = filesystems[mount].model_copy(update={"contents": contents})
        return DiskUsage(
            filesystems=sorted(
                filesystems.values(),
                key=lambda it: (it.read_only, -max(it.percent, it.inode_percent)),
            ),
            dead_mounts=dead,
            devices=self.devices(survey),
            pressure=survey.attempt("I/O pressure", lambda: read_pressure("io")),
            path=facts,
        )

    def filesystems(self, survey: Survey) -> tuple[dict[Mount, Filesystem], list[DeadMount]]:
        window = survey.attempt("mounts", self._space_window)
        filesystems, dead = {}, []
        for mount, figures in window.after.items() if window else ():
            if isinstance(figures, OSError):
                survey.fail(text(mount.point), figures)
                if not isinstance(figures, PermissionError | FileNotFoundError):
                    problem = figures.strerror or "it does not answer"
                    dead.append(
                        DeadMount(mount=text(mount.point), device=mount.source, problem=problem)
                    )
            elif window and figures.f_blocks:
                filesystems[mount] = _filesystem(mount, figures, window)
        return filesystems, dead

    def devices(self, survey: Survey, seconds: float = SHORTEST_WINDOW_SECONDS) -> list[Device]:
        if not (window := survey.attempt("disk traffic", lambda: self.traffic.window(seconds))):
            return []
        devices = []
        for name, now in window.after.items():
            then = window.before.get(name)
            # Partitions are not in /sys/block, and would repeat their disk's figures.
            if then and (now.read_count or now.write_count) and os.path.isdir(f"/sys/block/{name}"):
                requests = now.read_count + now.write_count - then.read_count - then.write_count
                waited = now.read_time + now.write_time - then.read_time - then.write_time
                busy = percent(now.busy_time - then.busy_time, window.seconds * 1000)
                devices.append(
                    Device(
                        name=name,
                        read_bytes_per_second=window.rate(then.read_bytes, now.read_bytes),
                        written_bytes_per_second=window.rate(then.write_bytes, now.write_bytes),
                        busy_percent=min(busy, 100),
                        latency_ms=round(waited / requests, 1) if requests else None,
                    )
                )
        return sorted(devices, key=lambda device: -device.busy_percent)[:DEVICES_SHOWN]

    def _space_window(self) -> Window[Space]:
        window = self.space.window(GROWTH_SECONDS)
        if window.after.keys() <= window.before.keys():
            return window
        # Something was mounted meanwhile, and its growth needs two readings as well.
        time.sleep(SHORTEST_WINDOW_SECONDS)
        return self.space.window()


def _walk_seconds(filesystem: Filesystem, largest: bool) -> float:
    """One that is only filling needs no walk: the file that grows is among the open ones."""
    return LONG_WALK_SECONDS if largest else QUICK_WALK_SECONDS if filesystem.is_full else 0


def _used(figures: os.statvfs_result) -> int:
    return (figures.f_blocks - figures.f_bfree) * figures.f_frsize


def _as_df(used: int, available: int) -> int:
    return math.ceil(100 * used / (used + available)) if used > 0 else 0


def _filesystem(mount: Mount, now: os.statvfs_result, window: Window[Space]) -> Filesystem:
    available = now.f_bavail * now.f_frsize
    then = window.before.get(mount)
    growth = window.rate(_used(then), _used(now)) if isinstance(then, os.statvfs_result) else 0
    return Filesystem(
        mount=text(mount.point),
        device=mount.source,
        type=mount.type,
        total_bytes=now.f_blocks * now.f_frsize,
        used_bytes=_used(now),
        available_bytes=available,
        percent=_as_df(_used(now), available),
        inodes=now.f_files,
        inode_percent=_as_df(now.f_files - now.f_ffree, now.f_ffree),
        read_only=mount.read_only,
        forced_read_only=mount.forced_read_only,
        growth_bytes_per_second=growth,
        seconds_to_full=available // growth if growth else None,
    )
