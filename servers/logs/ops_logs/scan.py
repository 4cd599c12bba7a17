"""Reads the pieces of all logs, newest first, until the question is answered or time is up."""

import heapq
import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from itertools import count
from typing import Protocol

from ops_common.results import Gap
from ops_logs.levels import Level
from ops_logs.needles import Needle
from ops_logs.records import Key, Record

_HELPERS = min(os.cpu_count() or 1, 4) - 1
_SMALLEST_PIECE = 32 * 1024
_LARGEST_PIECE = 32 * 1024 * 1024
_WORTH_HELP = 2 * 1024 * 1024


class Piece(Protocol):
    """A part of a log that can be read, or left unread, on its own."""

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int: ...

    @property
    def newest(self) -> Key:
        """No record in it is newer."""

    def narrow(self, scan: "Scan", size: int) -> "list[Piece] | None":
        """Smaller pieces that hold all that `scan` wants of this one, or None to read it."""

    def read(self, scan: "Scan") -> Iterator[list[Record]]: ...


@dataclass
class Scan:
    seconds: float
    since: float = -math.inf
    until: float = math.inf
    least: Level = Level.DEBUG
    needle: Needle | None = None
    by_level: bool = False
    """Whether the needle stands for `least`, and so misses a level that is not in the text."""
    late_seconds: float = 900
    """How long after the time that it states a line may have been written."""
    floor: Key = (-math.inf, 0, 0)
    """Raised by whoever has enough records that are newer than this."""
    cancelled: bool = False
    stopped_early: bool = False
    """Whether something below the floor was left unread."""
    bytes_read: int = 0
    gaps: list[Gap] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.started = time.monotonic()
        self._lock = threading.Lock()
        self._queue: list[tuple[tuple[float, ...], int, Piece]] = []
        self._order = count()
        self.unfinished: set[str] = set()
        """The logs for which time ran out."""

    @property
    def over(self) -> bool:
        return self.cancelled or time.monotonic() - self.started > self.seconds

    @property
    def timed_out(self) -> bool:
        return bool(self.unfinished)

    def run(self, pieces: Iterable[Piece], take: Callable[[list[Record]], None]) -> None:
        """Give `take` the records that are in the window and severe enough, a batch at a time."""
        # Small pieces first: the newest hits of a common word are all in the first few.
        self._piece_size = _SMALLEST_PIECE
        self._enqueue(pieces)
        helpers: list[Future[None]] = []

        def work(lead: bool = False) -> None:
            while piece := self._next_piece():
                if lead and not helpers and self._queue and piece.size >= _WORTH_HELP:
                    helpers.extend(pool.submit(copy_context().run, work) for _ in range(_HELPERS))
                self._read(piece, take)

        with ThreadPoolExecutor(_HELPERS or 1) as pool:
            work(lead=True)
        for helper in helpers:
            helper.result()

    def wants(self, newest: Key) -> bool:
        if newest < self.floor:
            self.stopped_early = True
        return newest >= self.floor

    def _enqueue(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            newest_first = tuple(-part for part in piece.newest)
            heapq.heappush(self._queue, (newest_first, next(self._order), piece))

    def _next_piece(self) -> Piece | None:
        with self._lock:
            while self._queue:
                piece = heapq.heappop(self._queue)[-1]
                if not self.wants(piece.newest):
                    continue
                parts = piece.narrow(
                    self, self._piece_size if self.floor[0] < 0 else _SMALLEST_PIECE
                )
                if parts != [] and self.over:
                    self.unfinished.add(piece.name)
                elif parts is None:
                    self._piece_size = min(self._piece_size * 2, _LARGEST_PIECE)
                    return piece
                else:
                    self._enqueue(parts)
            return None

    def _read(self, piece: Piece, take: Callable[[list[Record]], None]) -> None:
        since, until, least = self.since, self.until, self.least
        try:
            for batch in piece.read(self):
                if wanted := [r for r in batch if since <= r.time <= until and r.severity >= least]:
                    with self._lock:
                        take(wanted)
                if self.over:
                    self.unfinished.add(piece.name)
                if self.over or not self.wants(piece.newest):
                    return
        except OSError as error:
            self.gaps.append(Gap(what=piece.name, reason="unreadable", detail=str(error)))
