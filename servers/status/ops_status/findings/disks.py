"""Findings about filesystems."""

from collections.abc import Iterator

from ops_common.results import Finding, Severity
from ops_common.words import count, duration, size
from ops_status.contents import Contents
from ops_status.descriptors import OpenFile
from ops_status.disks import FILLING_SECONDS, FULL_PERCENT, DiskUsage, Filesystem

CRITICAL_PERCENT = 98
# A file is named as the culprit when it takes at least this share of the used space.
CULPRIT_SHARE = 0.2


def disk_findings(usage: DiskUsage) -> Iterator[Finding]:
    for dead in usage.dead_mounts:
        yield Finding(
            summary=f"The mount {dead.mount} (from {dead.device}) is unresponsive: {dead.problem}.",
            severity="critical",
            evidence=[f"Asking {dead.mount} for its size failed: {dead.problem}."],
            next_step=f"Check {dead.device} and the way to it, then remount {dead.mount}.",
            restart_helps=False,
            cause="dead_mount",
            culprit=dead.mount,
        )
    for filesystem in usage.filesystems:
        for rule in (forced_read_only, out_of_inodes, out_of_space, filling):
            yield from rule(filesystem)


def forced_read_only(disk: Filesystem) -> Iterator[Finding]:
    if disk.forced_read_only:
        yield Finding(
            summary=f"{disk.mount} has turned read-only, as after disk errors on {disk.device}.",
            severity="critical",
            evidence=[f"{disk.mount} is mounted for writing, but its filesystem is read-only."],
            next_step=f"Read the kernel log, check {disk.device} with fsck, then remount it.",
            restart_helps=False,
            cause="read_only",
            culprit=disk.mount,
        )


def out_of_inodes(disk: Filesystem) -> Iterator[Finding]:
    if disk.read_only or disk.inode_percent < FULL_PERCENT:
        return
    folders = disk.contents.folders_with_most_files if disk.contents else []
    crowded = [f"{folder.path} holds {count(folder.files, 'file')}" for folder in folders]
    state = "has run" if disk.inode_percent == 100 else "is running"
    yield Finding(
        summary=f"{disk.mount} {state} out of inodes ({disk.inode_percent}% used)"
        + (f": {crowded[0]}." if crowded else "."),
        severity=_severity(disk.inode_percent),
        evidence=[_figures(disk), *crowded[:3]],
        next_step=f"Delete or archive small files in {folders[0].path if folders else disk.mount}.",
        restart_helps=False,
        cause="inodes_full",
        culprit=disk.mount,
    )


def out_of_space(disk: Filesystem) -> Iterator[Finding]:
    if disk.read_only or disk.percent < FULL_PERCENT:
        return
    contents = disk.contents or Contents()
    deleted = sum(file.size_bytes for file in contents.deleted_files)
    largest = contents.largest_files[0].size_bytes if contents.largest_files else 0
    holder = contents.deleted_files[0].held_by if deleted else None
    service = writer = None
    if holder and deleted >= min(
        max(CULPRIT_SHARE * disk.used_bytes, largest), disk.used_bytes / 2
    ):
        file, service = contents.deleted_files[0], holder.service
        culprit = f": {holder} still holds the deleted file {file.path} open ({size(deleted)})"
        step = f"Restart {service or holder}, which frees the space."
    elif largest >= CULPRIT_SHARE * disk.used_bytes:
        file = contents.largest_files[0]
        writer = file.held_by.service if file.held_by else None
        culprit = f": {_described(file)}"
        step = f"Truncate, move or delete {file.path} if it can go, or grow the filesystem."
    elif contents.largest_folders:
        folder = contents.largest_folders[0]
        culprit = (
            f": {folder.path} takes {size(folder.size_bytes)} in {count(folder.files, 'file')}"
        )
        step = f"Clear out {folder.path}, or grow the filesystem."
    else:
        culprit, step = "", f"Free space on {disk.mount}, or grow it."
    yield Finding(
        summary=f"The disk {disk.mount} is {disk.percent}% full{culprit}.",
        severity=_severity(disk.percent),
        evidence=[
            _figures(disk),
            *(f"Deleted: {_described(file)}" for file in contents.deleted_files[:2]),
            *map(_described, contents.largest_files[:3]),
        ],
        next_step=step,
        restart_helps=service is not None,
        service=service or writer,
        cause="disk_full",
        culprit=disk.mount,
    )


def filling(disk: Filesystem) -> Iterator[Finding]:
    """Needs a file that is growing right now, so that a burst which has ended raises no alarm."""
    if not (disk.contents and disk.contents.growing_files and disk.available_bytes):
        return
    file = disk.contents.growing_files[0]
    rate = min(file.growth_bytes_per_second, disk.growth_bytes_per_second)
    if not rate or disk.available_bytes / rate > FILLING_SECONDS:
        return
    rate = file.growth_bytes_per_second
    seconds = disk.available_bytes / rate
    yield Finding(
        summary=f"The disk {disk.mount} is filling and will be full in about {duration(seconds)}: "
        f"{file.held_by or 'a process'} floods {file.path} with {size(rate)} a second.",
        severity="critical" if seconds < 300 else "warning",
        evidence=[_figures(disk), _described(file)],
        next_step=f"See what is being written to {file.path}, and stop it at its source.",
        restart_helps=False,
        service=file.held_by.service if file.held_by else None,
        cause="disk_filling",
        culprit=file.path,
    )


def _severity(percent: int) -> Severity:
    return "critical" if percent >= CRITICAL_PERCENT else "warning"


def _figures(disk: Filesystem) -> str:
    return (
        f"{disk.mount} ({disk.type}): {size(disk.used_bytes)} used, "
        f"{size(disk.available_bytes)} free, {disk.inode_percent}% of inodes used"
    )


def _described(file: OpenFile) -> str:
    holder = f", held open by {file.held_by}" if file.held_by else ""
    return f"{file.path} takes {size(file.size_bytes)}{holder}"
