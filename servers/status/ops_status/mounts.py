"""The mount table, and each filesystem's space as `df` counts it."""

import os
import re
from functools import partial
from typing import NamedTuple

from ops_status.procfs import read, text
from ops_status.survey import RiskyCall

# These hold no data. Asking an automount point for its size would also mount it.
_VIRTUAL = frozenset(
    b"autofs binfmt_misc bpf cgroup cgroup2 configfs debugfs devpts devtmpfs efivarfs fusectl "
    b"hugetlbfs mqueue nsfs proc pstore rpc_pipefs securityfs selinuxfs sysfs tracefs".split()
)
_ESCAPE = re.compile(rb"\\([0-7]{3})")


class Mount(NamedTuple):
    point: bytes
    source: str
    type: str
    device: int
    read_only: bool
    forced_read_only: bool
    """Mounted for writing, yet the kernel refuses writes, as it does after disk errors."""


Space = dict[Mount, os.statvfs_result | OSError]


def parse_mounts(mountinfo: bytes) -> list[Mount]:
    mounts = {}
    for line in mountinfo.splitlines():
        own, _, shared = line.partition(b" - ")
        _, _, device, _, point, options, *_ = own.split(b" ")
        kind, source, device_options = shared.split(b" ")[:3]
        point = _unescape(point)
        writable = b"rw" in options.split(b",")
        refuses = not {b"ro", b"emergency_ro"}.isdisjoint(device_options.split(b","))
        # A later mount on the same point hides the earlier one.
        mounts[point] = kind not in _VIRTUAL and Mount(
            point,
            text(_unescape(source)),
            text(kind),
            os.makedev(*map(int, device.split(b":"))),
            read_only=refuses or not writable,
            forced_read_only=refuses and writable,
        )
    return [mount for mount in mounts.values() if mount]


def read_mounts() -> list[Mount]:
    return parse_mounts(read("/proc/self/mountinfo"))


def read_space() -> Space:
    """Each filesystem once, under its shortest mount point, with its figures or their failure."""
    by_device: dict[int, Mount] = {}
    for mount in sorted(read_mounts(), key=lambda mount: len(mount.point)):
        by_device.setdefault(mount.device, mount)
    calls = {
        mount: RiskyCall(mount, partial(os.statvfs, mount.point)) for mount in by_device.values()
    }
    space: Space = {}
    for mount, call in calls.items():
        try:
            space[mount] = call.result()
        except OSError as error:
            space[mount] = error
    return space


def mount_holding(path: bytes) -> Mount | None:
    above = (it for it in read_mounts() if (path + b"/").startswith(it.point.rstrip(b"/") + b"/"))
    return max(above, key=lambda mount: len(mount.point), default=None)


def _unescape(field: bytes) -> bytes:
    return _ESCAPE.sub(lambda match: bytes([int(match[1], 8)]), field)
