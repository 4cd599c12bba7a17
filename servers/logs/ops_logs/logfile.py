"""One open log file, read in blocks that never split a record."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from os import stat_result
from pathlib import Path

from ops_common.settings.logs import LogSource
from ops_logs import traces
from ops_logs.content import ESCAPE, PlainContent, clean, open_content
from ops_logs.layout import Layout
from ops_logs.needles import Needle
from ops_logs.records import MOST_LINES, Record, assemble
from ops_logs.stamps import Clock

BLOCK_BYTES = 512 * 1024
LONGEST_RECORD_BYTES = 8 * 1024 * 1024
END = 2**62
_SAMPLE_BYTES = 32 * 1024
_SAMPLE_LINES = 25
_MARK_LINES = 6


@dataclass(frozen=True)
class Mark:
    """The start of a record, and the times found right after it."""

    offset: int
    times: list[float]


class LogFile:
    def __init__(
        self, source: str, settings: LogSource, path: Path, descriptor: int, status: stat_result
    ) -> None:
        self.source = source
        self.path = path
        self.inode = status.st_ino
        self.identity = (status.st_dev, status.st_ino)
        self.size = status.st_size
        self.clock = Clock(settings.timezone, status.st_mtime)
        self.content = open_content(descriptor, self.size, path, settings.encoding)
        self.seekable = isinstance(self.content, PlainContent)
        self.was_read = False
        self.turns: dict[int, int] = {}
        """For each autumn met so far, the offset at which summer time ends."""
        self.start = self.content.start if isinstance(self.content, PlainContent) else 0

    @cached_property
    def layout(self) -> Layout:
        sample = self._lines_at(self.start, _SAMPLE_BYTES)
        if self.seekable and self.size > self.start + _SAMPLE_BYTES:
            sample += self._lines_at(self.size - _SAMPLE_BYTES, _SAMPLE_BYTES + 1)[1:]
        del sample[_SAMPLE_LINES:-_SAMPLE_LINES]
        layout = self._layout_of(sample)
        if layout.dated:
            return layout
        # A banner or a dump can fill both ends.
        wider = self._lines_at(self.start, 32 * _SAMPLE_BYTES)
        return self._layout_of(wider[:: len(wider) // 200 + 1] or sample)

    def mark(self, offset: int) -> Mark | None:
        """The first record that starts at or after `offset`, if one is near."""
        for size in (2048, 128 * 1024):
            lines = self._lines_at(max(offset - 1, self.start), size)[offset > self.start :]
            found = (each for each in lines[:MOST_LINES] if self.layout.is_anchor(each[1]))
            anchors = list(islice(found, _MARK_LINES))
            if not self.layout.dated and anchors:
                return Mark(anchors[0][0], [self.clock.written])
            if times := [time for _, line in anchors if (time := self.layout.time_of(line))]:
                return Mark(anchors[0][0], times)
        return None

    def records(
        self, needle: Needle | None, start: int = 0, stop: int = END
    ) -> Iterator[tuple[list[Record], int]]:
        """For each block, the records that may hold `needle`, and the block's size."""
        self.was_read = True
        for offset, data, size in self._blocks(max(start, self.start), stop):
            hits = needle.find(memoryview(data)[:size]) if needle else None
            if hits == [] and ESCAPE not in data:
                yield [], size
                continue
            raw = data[:size] if data.endswith(b"\n", 0, size) else data[:size] + b"\n"
            block = clean(raw)
            if needle is None:
                records = self._records_in(block, 0, len(block), offset + size)
            else:
                hits = hits if hits and len(block) == size else needle.find(block)
                records = self._records_at(block, hits, offset + size)
            moved = _raw_offsets(block, raw) if records and len(block) != len(raw) else None
            for record in records:
                record.source, record.inode = self.source, self.inode
                record.position = offset + (moved[record.position] if moved else record.position)
            yield records, size

    def _blocks(self, offset: int, stop: int) -> Iterator[tuple[int, bytes, int]]:
        """Offset, data, and how much of the data is whole records."""
        size = BLOCK_BYTES
        while data := self._read(offset, min(size, stop - offset)):
            if data[0] == 0:
                cut = len(data) - len(data.lstrip(b"\0"))
                yield offset, b"", 0
            else:
                cut = len(data) if len(data) < size else self._last_anchor(data)
                if not cut and size < LONGEST_RECORD_BYTES:
                    size *= 4
                    continue
                cut = cut or data.rfind(b"\n") + 1 or len(data)
                yield offset, data, cut
            offset, size = offset + cut, BLOCK_BYTES

    def _last_anchor(self, data: bytes) -> int:
        end = last_line_end = data.rfind(b"\n")
        for _ in range(MOST_LINES):
            start = data.rfind(b"\n", 0, max(end, 0)) + 1
            if not start or self.layout.is_anchor(clean(data[start:end])):
                return start
            end = start - 1
        return last_line_end + 1

    def _records_at(self, block: bytes, hits: list[int], next_offset: int) -> list[Record]:
        read, is_anchor, size = self.layout.read, self.layout.is_anchor, len(block)
        records: list[Record] = []
        end = 0
        for hit in hits:
            if hit <= end:
                continue
            done = end
            start = block.rfind(b"\n", 0, hit - 1) + 1
            end = line_end = block.find(b"\n", hit - 1) + 1
            while end < size:
                next_end = block.find(b"\n", end)
                if is_anchor(block[end:next_end]):
                    break
                end = traces.past_indented(block, next_end + 1)
            line = read(block[start : line_end - 1])
            continues = line.may_continue() if line.writer else line.is_addendum()
            if end == line_end and line.time and not continues:
                # By far the most common record is this one: a single line with a time.
                line.position, line.level = start, line.severity
                records.append(line)
                continue
            while start > done and not is_anchor(block[start : line_end - 1]):
                start, line_end = block.rfind(b"\n", 0, start - 1) + 1, start
            records += self._records_in(block, start, end, next_offset)
        return records

    def _records_in(self, block: bytes, start: int, end: int, next_offset: int) -> list[Record]:
        lines = traces.split_lines(block[start:end])
        parsed = list(map(self.layout.read, lines))
        for record, position in zip(parsed, _starts(lines, start), strict=False):
            record.position = position
        records = list(assemble(parsed))
        if not all(record.time for record in records):
            self._date(records, block[end : end + _SAMPLE_BYTES], next_offset)
        return records

    def _date(self, records: list[Record], following: bytes, next_offset: int) -> None:
        """A crash has no time of its own. It is nearest to the next line, often the restart's."""
        time = 0.0
        if self.layout.dated:
            following = following or clean(self._read(next_offset, _SAMPLE_BYTES))
            time = next(filter(None, map(self.layout.time_of, following.split(b"\n"))), 0)
        for record in reversed(records):
            if not record.time:
                record.time, record.dated = time or self.clock.written, self.layout.dated
            elif self.layout.dated:
                time = record.time

    def _layout_of(self, sample: list[tuple[int, bytes]]) -> Layout:
        return Layout([line for _, line in sample if line.strip()], self.clock)

    def _lines_at(self, offset: int, size: int) -> list[tuple[int, bytes]]:
        """The lines that end within `size` bytes, cleaned, each with its offset."""
        data = self._read(offset, size)
        starts = _starts(data.split(b"\n"), offset)
        lines = list(zip(starts, clean(data).split(b"\n"), strict=False))
        return lines[:-1] if len(data) == size else lines

    def _read(self, offset: int, size: int) -> bytes:
        if self._ends_lines_with_cr:
            return self.content.read(offset, size).replace(b"\r", b"\n")
        return self.content.read(offset, size)

    @cached_property
    def _ends_lines_with_cr(self) -> bool:
        head = self.content.read(self.start, _SAMPLE_BYTES)
        return b"\r" in head and b"\n" not in head


def _starts(lines: list[bytes], first: int = 0) -> Iterator[int]:
    return accumulate((len(line) + 1 for line in lines), initial=first)


def _raw_offsets(cleaned: bytes, raw: bytes) -> dict[int, int]:
    return dict(zip(_starts(cleaned.split(b"\n")), _starts(raw.split(b"\n")), strict=True))
