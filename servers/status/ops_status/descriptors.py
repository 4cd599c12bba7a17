"""What processes hold open: files, deleted files and sockets."""

import os
import re
import stat
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress

from ops_common.owners import Owner
from ops_common.results import Model
from ops_common.words import count
from ops_status.identity import identify
from ops_status.procfs import pids, read, text
from ops_status.risky import RiskyCall
from ops_status.survey import Survey

SCAN_SECONDS = 0.5
DELETED_FILES_SHOWN = 5

Descriptors = Mapping[int, Mapping[str, bytes]]
"""By process id: what each descriptor's link in /proc points to."""

_DELETED = b" (deleted)"
# Shared memory looks like a deleted file, by design.
_NOT_FILES = (b"/memfd:", b"/SYSV", b"/[aio]")
_LIMIT = re.compile(rb"Max open files\s+(\d+)")


class OpenFile(Model):
    path: str
    size_bytes: int
    """The space that it takes, which for a sparse file is less than its length."""
    held_by: Owner | None


def descriptors_of(pid: int) -> dict[str, bytes]:
    targets = {}
    folder = f"/proc/{pid}/fd/"
    for number in os.listdir(folder):
        try:
            targets[folder + number] = os.readlink((folder + number).encode())
        except FileNotFoundError:
            continue
    return targets


def descriptor_limit(pid: int) -> int | None:
    match = _LIMIT.search(read(f"/proc/{pid}/limits"))
    return int(match[1]) if match else None


def scan_descriptors(survey: Survey) -> Descriptors:
    found: dict[int, dict[str, bytes]] = {}
    denied = 0
    deadline = time.monotonic() + SCAN_SECONDS
    with survey.reading("open files"):
        # Process 1 comes last, because it also holds files and sockets on behalf of services.
        for pid in sorted(pids(), key=lambda pid: pid == 1):
            if time.monotonic() > deadline:
                survey.miss("open files", "timeout", f"Read {len(found)} processes' files only.")
                break
            try:
                found[pid] = descriptors_of(pid)
            except PermissionError:
                denied += 1
            except (FileNotFoundError, ProcessLookupError):
                continue
    if denied:
        survey.miss(
            "open files",
            "denied",
            f"This account cannot see into {count(denied, 'process', 'processes')}. That needs "
            "root, or CAP_SYS_PTRACE with CAP_DAC_READ_SEARCH.",
        )
    return found


def open_files(
    descriptors: Descriptors, wanted: Callable[[bytes], bool]
) -> Iterator[tuple[int, bytes, os.stat_result]]:
    """Each open regular file once, with the first process that holds it."""
    seen = set()
    for pid, targets in descriptors.items():
        for link, target in targets.items():
            if not wanted(target):
                continue
            with suppress(OSError):
                status = os.stat(link)
                if stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
                    seen.add((status.st_dev, status.st_ino))
                    yield pid, target, status


def deleted_files(
    survey: Survey, descriptors: Descriptors, devices: Collection[int] = ()
) -> list[OpenFile]:
    """The largest files that are gone from their folder and still take space."""

    def find() -> list[OpenFile]:
        files = [
            (allocated(status), target.removesuffix(_DELETED), pid)
            for pid, target, status in open_files(descriptors, _looks_deleted)
            if status.st_nlink == 0 and status.st_blocks
            if not devices or status.st_dev in devices
        ]
        return [
            OpenFile(path=text(path), size_bytes=size, held_by=holder(pid))
            for size, path, pid in sorted(files, reverse=True)[:DELETED_FILES_SHOWN]
        ]

    whose = next(iter(descriptors)) if len(descriptors) == 1 else "all"
    call = RiskyCall(("deleted files", whose, *devices), find)
    return survey.attempt("deleted files", call.result) or []


def _looks_deleted(target: bytes) -> bool:
    return target.endswith(_DELETED) and not target.startswith(_NOT_FILES)


def allocated(status: os.stat_result) -> int:
    return status.st_blocks * 512


def holder(pid: int | None) -> Owner | None:
    with suppress(OSError):
        return identify(pid) if pid else None
    return None
