"""The mount table, and each filesystem's space as `df` counts it."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ops_status.procfs import read, text
from ops_status.risky import RiskyCall

# These hold no data. Asking an automount point for its size would also mount it.
_VIRTUAL = (
    *("autofs", "binfmt_misc", "bpf", "cgroup", "cgroup2", "configfs", "debugfs", "devpts"),
    *("devtmpfs", "efivarfs", "fusectl", "hugetlbfs", "mqueue", "nsfs", "proc", "pstore"),
    *("rpc_pipefs", "securityfs", "selinuxfs", "sysfs", "tracefs"),
)
# These report their size from memory.
_ALWAYS_ANSWER = ("ext2", "ext3", "ext4", "ramfs", "squashfs", "tmpfs")
_ESCAPE = re.compile(rb"\\([0-7]{3})")


class Mount(NamedTuple):
    point: bytes
    source: str
    type: str
    device: int
    read_only: bool
    forced_read_only: bool
    """Mounted for writing, yet the kernel refuses writes, as it does after disk errors."""

    @property
    def prefix(self) -> bytes:
        return self.point.rstrip(b"/") + b"/"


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
        mounts[point] = Mount(
            point,
            text(_unescape(source)),
            text(kind),
            os.makedev(*map(int, device.split(b":"))),
            read_only=refuses or not writable,
            forced_read_only=refuses and writable,
        )
    return list(mounts.values())


def read_mounts() -> list[Mount]:
    """This process's mounts, without the read-only state that its own sandbox may add."""
    hosts: list[Mount] = []
    with suppress(OSError):
        hosts = parse_mounts(read("/proc/1/mountinfo"))

    def unsandboxed(mount: Mount) -> Mount:
        outside = holding(hosts, mount.point) if mount.read_only else None
        if outside is None or outside.device != mount.device:
            return mount
        return mount._replace(
            read_only=outside.read_only, forced_read_only=outside.forced_read_only
        )

    return [unsandboxed(mount) for mount in parse_mounts(read("/proc/self/mountinfo"))]


def read_space() -> Space:
    """Each filesystem once, under its shortest mount point, with its figures or their failure."""
    mounts = sorted(
        (it for it in read_mounts() if it.type not in _VIRTUAL), key=lambda it: len(it.point)
    )
    by_device = {mount.device: mount for mount in reversed(mounts)}
    # Reaching a local filesystem can still hang, if it is mounted inside one that is not.
    risky = tuple(mount.prefix for mount in mounts if mount.type not in _ALWAYS_ANSWER)
    askers: dict[Mount, Callable[[], os.statvfs_result]] = {}
    for mount in by_device.values():
        ask = partial(os.statvfs, mount.point)
        askers[mount] = RiskyCall(mount, ask).result if mount.prefix.startswith(risky) else ask
    space: Space = {}
    for mount, asker in askers.items():
        try:
            space[mount] = asker()
        except OSError as error:
            space[mount] = error
    return space


def holding(mounts: Iterable[Mount], path: bytes) -> Mount | None:
    above = (mount for mount in mounts if (path + b"/").startswith(mount.prefix))
    return max(above, key=lambda mount: len(mount.point), default=None)


def _unescape(field: bytes) -> bytes:
    return _ESCAPE.sub(lambda match: bytes([int(match[1], 8)]), field)
