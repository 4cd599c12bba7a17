"""What fills a filesystem: its largest files and folders, deleted files, and files that grow."""

import heapq
import os
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterator

from pydantic import Field

from ops_common.results import Coverage, Model
from ops_status.descriptors import (
    Descriptors,
    OpenFile,
    allocated,
    deleted_files,
    holder,
    open_files,
)
from ops_status.mounts import Mount, read_mounts
from ops_status.procfs import text
from ops_status.risky import PATIENCE_SECONDS, RiskyCall
from ops_status.survey import Survey

SHOWN = 5
GROWTH_SECONDS = 0.25

# Walked first, so that a search that runs out of time has seen the usual suspects.
_USUAL_SUSPECTS = frozenset(b"var log logs tmp cache spool crash srv data".split())


class Folder(Model):
    path: str
    size_bytes: int
    files: int


class GrowingFile(OpenFile):
    growth_bytes_per_second: int


class Contents(Model):
    largest_files: list[OpenFile] = Field(default_factory=list)
    largest_folders: list[Folder] = Field(default_factory=list)
    folders_with_most_files: list[Folder] = Field(default_factory=list)
    deleted_files: list[OpenFile] = Field(default_factory=list)
    growing_files: list[GrowingFile] = Field(default_factory=list)


def _examine(survey: Survey, mount: Mount, descriptors: Descriptors, seconds: float) -> Contents:
    """Walk the filesystem for at most `seconds`, and watch its open files meanwhile."""
    what = f"contents of {text(mount.point)}"
    # What is mounted inside it is not even looked at, since it may be dead.
    inside = [
        it
        for it in read_mounts()
        if it.point.startswith(mount.prefix) and it.device != mount.device
    ]
    elsewhere = tuple(other.prefix for other in inside)
    # On btrfs, files carry the device number of their subvolume.
    devices = {mount.device, os.stat(mount.point).st_dev}

    def is_here(path: bytes) -> bool:
        return path.startswith(mount.prefix) and not path.startswith(elsewhere)

    def sizes_and_holders() -> dict[bytes, tuple[int, int]]:
        files = open_files(descriptors, is_here)
        return {path: (allocated(it), pid) for pid, path, it in files if it.st_dev in devices}

    started = time.monotonic()
    opened = sizes_and_holders()
    walk = _Walk(mount.point, skipped={other.point for other in inside})
    walk.run(started + seconds)
    if walk.pending and seconds:
        survey.miss(what, "timeout", f"Counted {walk.files[mount.point]} files, not all.")
    elif walk.denied:
        survey.miss(what, "denied", f"{walk.denied} folders are closed to this account.")
    if opened:
        time.sleep(max(started + GROWTH_SECONDS - time.monotonic(), 0))
    elapsed = time.monotonic() - started
    still_open = sizes_and_holders()
    growth = Counter(
        {path: size - opened.get(path, (size,))[0] for path, (size, _) in still_open.items()}
    )
    sizes = Counter({path: size for size, path in walk.largest})
    sizes |= {path: size for path, (size, _) in still_open.items() if os.path.lexists(path)}

    def described(path: bytes, size: int) -> OpenFile:
        pid = still_open[path][1] if path in still_open else None
        return OpenFile(path=text(path), size_bytes=size, held_by=holder(pid))

    return Contents(
        largest_files=[described(path, size) for path, size in sizes.most_common(SHOWN)],
        largest_folders=walk.heaviest(walk.sizes),
        folders_with_most_files=walk.heaviest(walk.files),
        deleted_files=deleted_files(survey, descriptors, devices),
        growing_files=[
            GrowingFile(
                **dict(described(path, still_open[path][0])),
                growth_bytes_per_second=round(grown / elapsed),
            )
            for path, grown in (+growth).most_common(SHOWN)
        ],
    )


def start_examining(
    survey: Survey, mount: Mount, descriptors: Descriptors, seconds: float
) -> Callable[[], Contents]:
    """Returns a function that waits for the contents."""

    def examine() -> tuple[Contents, Coverage]:
        own = Survey()  # Callers that join this call need its gaps too.
        return _examine(own, mount, descriptors, seconds), own.coverage

    def result() -> Contents:
        contents, coverage = call.result()
        survey.include(coverage.read, coverage.gaps)
        return contents

    call = RiskyCall(("contents", mount, seconds), examine, seconds + 2 * PATIENCE_SECONDS)
    return result


class _Walk:
    def __init__(self, top: bytes, skipped: set[bytes]) -> None:
        self.pending = [top]
        self.sizes: Counter[bytes] = Counter()
        self.files: Counter[bytes] = Counter()
        self.largest: list[tuple[int, bytes]] = []
        self.denied = 0
        self._top = top
        self._skipped = skipped
        self._linked: set[int] = set()

    def run(self, deadline: float) -> None:
        while self.pending and time.monotonic() < deadline:
            folder = self.pending.pop()
            size = files = 0
            for path, status in self._entries(folder):
                size += self._count(path, status)
                files += 1
                if time.monotonic() > deadline:
                    self.pending.append(folder)
                    break
            self.sizes[folder], self.files[folder] = size, files
        for folder in sorted(self.files, key=len, reverse=True):
            if folder != self._top:
                self.sizes[os.path.dirname(folder)] += self.sizes[folder]
                self.files[os.path.dirname(folder)] += self.files[folder]

    def heaviest(self, totals: Counter[bytes]) -> list[Folder]:
        """Leaves out a folder that is heavy mostly because of one subfolder."""
        explained = {
            parent
            for folder, total in totals.items()
            if folder != self._top and 2 * total > totals[parent := os.path.dirname(folder)]
        }
        # The filesystem itself is an answer only where it has no heavy folder at all.
        if any(10 * total > totals[self._top] for it, total in totals.items() if it != self._top):
            explained.add(self._top)
        telling = (folder for folder, total in totals.items() if total and folder not in explained)
        return [
            Folder(path=text(folder), size_bytes=self.sizes[folder], files=self.files[folder])
            for folder in heapq.nlargest(SHOWN, telling, key=totals.__getitem__)
        ]

    def _entries(self, folder: bytes) -> Iterator[tuple[bytes, os.stat_result]]:
        try:
            entries = os.scandir(folder)
        except OSError as error:
            self.denied += isinstance(error, PermissionError)
            return
        suspects: list[bytes] = []
        with entries:
            for entry in entries:
                if entry.path in self._skipped:
                    continue
                try:
                    status = entry.stat(follow_symlinks=False)
                except OSError:
                    continue
                if stat.S_ISDIR(status.st_mode):
                    (suspects if entry.name in _USUAL_SUSPECTS else self.pending).append(entry.path)
                yield entry.path, status
        self.pending += suspects

    def _count(self, path: bytes, status: os.stat_result) -> int:
        size = allocated(status)
        if not stat.S_ISREG(status.st_mode):
            return size
        if status.st_nlink > 1:
            if status.st_ino in self._linked:
                return 0
            self._linked.add(status.st_ino)
        keep = heapq.heappush if len(self.largest) < SHOWN else heapq.heappushpop
        keep(self.largest, (size, path))
        return size
