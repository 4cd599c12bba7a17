"""Divides a file by time, so that a question reads only the part that it is about.

A few lines are read at chosen offsets. They say when the stretch between two offsets was
written, give or take its own length, which leaves room for a clock that was stepped inside it.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from ops_logs.logfile import END, LogFile, Mark
from ops_logs.records import Key, Record
from ops_logs.scan import Piece, Scan

_FIRST_MARKS = 12
_EDGE_BYTES = 256 * 1024
_EARLY_SECONDS = 60


@dataclass(frozen=True)
class WholeFile:
    file: LogFile
    latest: float
    thorough: bool
    """Whether to read every line, so that no disorder in time can hide one."""

    @property
    def name(self) -> str:
        return str(self.file.path)

    @property
    def size(self) -> int:
        return self.file.size * (1 if self.file.seekable else 10)

    @property
    def newest(self) -> Key:
        return (self.latest, self.file.inode, END)

    @cached_property
    def _spans(self) -> list[Piece]:
        return list(_Timeline(self.file).spans())

    def narrow(self, scan: Scan, size: int) -> list[Piece] | None:
        if self.latest < scan.since:
            return []
        if self.thorough:
            return None
        if self.file.seekable:
            return self._spans or None
        first = self.file.mark(0) if self.file.layout.dated else None
        return [] if first and min(first.times) - scan.late_seconds > scan.until else None

    def read(self, scan: Scan) -> Iterator[list[Record]]:
        return read_range(self.file, scan)


class _Timeline:
    def __init__(self, file: LogFile) -> None:
        self.file = file
        step = (file.size - file.start) // _FIRST_MARKS + 1
        offsets = [*range(file.start, file.size, step), max(file.size - 2048, file.start)]
        found = {mark.offset: mark for offset in offsets if (mark := file.mark(offset))}
        self._marks = [found[offset] for offset in sorted(found)]
        paces = [
            abs(b.times[0] - a.times[0]) / (b.offset - a.offset) for a, b in pairwise(self._marks)
        ]
        self.seconds_per_byte = median(paces or [0])
        steps_back = (a - b for mark in self._marks for a, b in pairwise(mark.times))
        self.disorder = max([0, *steps_back])

    def spans(self) -> Iterator["_Span"]:
        if len(self._marks) < 2:
            return
        first, *inner = self._marks
        start = Mark(self.file.start, first.times)
        end = Mark(self.file.size, [*inner[-1].times, self.file.clock.written])
        for a, b in pairwise([start, *inner, end]):
            yield _Span(self, a, b)


@dataclass(frozen=True)
class _Span:
    timeline: _Timeline
    start: Mark
    end: Mark

    @property
    def name(self) -> str:
        return str(self.timeline.file.path)

    @property
    def size(self) -> int:
        return self.end.offset - self.start.offset

    @property
    def newest(self) -> Key:
        return (self._bounds[1], self.timeline.file.inode, self.end.offset)

    @cached_property
    def _bounds(self) -> tuple[float, float]:
        times = self.start.times + self.end.times
        repeated = self.timeline.file.clock.repeated
        earliest, latest = min(times), max(t + repeated.get(t - t % 60, 0) for t in times)
        doubt = max(latest - earliest, self.size * self.timeline.seconds_per_byte)
        doubt += self.timeline.disorder
        return earliest - doubt, latest + doubt

    def narrow(self, scan: Scan, size: int) -> list[Piece] | None:
        earliest, latest = self._bounds
        if latest + _EARLY_SECONDS < scan.since or earliest - scan.late_seconds > scan.until:
            return []
        inside = [scan.since <= mark.times[0] <= scan.until for mark in (self.start, self.end)]
        if self.size <= (size if all(inside) else min(size, _EDGE_BYTES)):
            return None
        middle = self.timeline.file.mark(self.start.offset + self.size // 2)
        if middle is None or middle.offset >= self.end.offset:
            return None
        return [_Span(self.timeline, self.start, middle), _Span(self.timeline, middle, self.end)]

    def read(self, scan: Scan) -> Iterator[list[Record]]:
        return read_range(self.timeline.file, scan, self.start.offset, self.end.offset)


def read_range(
    file: LogFile, scan: Scan, start: int = 0, stop: int = END
) -> Iterator[list[Record]]:
    for records, size in file.records(scan.needle, start, stop):
        scan.bytes_read += size
        if file.clock.repeated:
            _place_in_repeated_hour(file, records, scan)
        yield records


def _place_in_repeated_hour(file: LogFile, records: list[Record], scan: Scan) -> None:
    """When summer time ends, an hour is written twice. Past the turn, it is the second one."""
    for record in records:
        if shift := file.clock.repeated.get(record.time - record.time % 60):
            night = round(record.time / (30 * 86_400))
            if night not in file.turns:
                file.turns[night] = _find_turn(file, record.time, scan)
            if record.position >= file.turns[night]:
                record.time += shift


def _find_turn(file: LogFile, near: float, scan: Scan) -> int:
    """The offset at which the clock goes back, in the repeated hour that holds `near`."""

    def time_at(offset: int) -> float:
        mark = file.mark(offset)
        return mark.times[0] if mark else math.inf

    offsets = range(0, file.size if file.seekable else 0, _EDGE_BYTES)
    start = max(bisect_right(offsets, near - 3600, key=time_at) - 1, 0) * _EDGE_BYTES
    latest = 0.0
    for records, _ in file.records(None, start):
        for record in records:
            if abs(record.time - near) <= 3600:
                if record.time < latest - _EARLY_SECONDS:
                    return record.position
                latest = max(latest, record.time)
        if scan.over or (records and records[-1].time > near + 3600):
            break
    return END
