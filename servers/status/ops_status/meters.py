"""Turns the kernel's counters into rates without making a caller wait.

A rate needs two readings. A background thread keeps recent ones, so a call takes only the second.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import structlog

T = TypeVar("T")

# The kernel counts CPU time in steps of 10 ms, so a shorter window would be mostly rounding.
SHORTEST_WINDOW_SECONDS = 0.2
LONGEST_WINDOW_SECONDS = 60.0
# The share of one core that a meter may use. A costly one, on a large host, runs less often.
CPU_SHARE = 0.0015

log = structlog.get_logger()


@dataclass(frozen=True)
class Window(Generic[T]):
    before: T
    after: T
    seconds: float

    def rate(self, before: float, after: float) -> int:
        """A counter's growth per second. One that was reset meanwhile counts as still."""
        return round(max(after - before, 0) / self.seconds)


class Meter(Generic[T]):
    def __init__(self, read: Callable[[], T], every_seconds: float, keep_seconds: float = 0):
        self._read = read
        self._every_seconds = every_seconds
        self._keep_seconds = max(keep_seconds, SHORTEST_WINDOW_SECONDS)
        self._readings: deque[tuple[float, T]] = deque()
        self._lock = threading.Lock()

    def window(self, seconds: float = SHORTEST_WINDOW_SECONDS) -> Window[T]:
        """A reading from now, and one from `seconds` ago or as near to that as there is."""
        start, before = self._baseline(seconds)
        end, after = self._take()
        return Window(before, after, end - start)

    def window_on(self, read_part: Callable[[], T]) -> Window[T]:
        """A window that ends in a cheaper reading, of only the part that the caller needs."""
        start, before = self._baseline(SHORTEST_WINDOW_SECONDS)
        return Window(before, read_part(), time.monotonic() - start)

    def tick(self) -> float:
        """Take a reading, and return the seconds until the next is due."""
        started = time.thread_time()
        self._take()
        return max(self._every_seconds, (time.thread_time() - started) / CPU_SHARE)

    def _baseline(self, seconds: float) -> tuple[float, T]:
        if not self._readings:
            self._take()
        with self._lock:
            latest_start = time.monotonic() - seconds
            old_enough = (each for each in reversed(self._readings) if each[0] <= latest_start)
            start, reading = next(old_enough, self._readings[0])
        if (too_soon := start + SHORTEST_WINDOW_SECONDS - time.monotonic()) > 0:
            time.sleep(too_soon)
        return start, reading

    def _take(self) -> tuple[float, T]:
        now = time.monotonic()
        reading = (now, self._read())
        with self._lock:
            readings = self._readings
            if not readings or now - readings[-1][0] >= SHORTEST_WINDOW_SECONDS:
                readings.append(reading)
            while len(readings) > 1 and now - readings[1][0] > self._keep_seconds:
                readings.popleft()
        return reading


class Periodic(Protocol):
    def tick(self) -> float: ...


@contextmanager
def ticking(jobs: Sequence[Periodic]) -> Iterator[None]:
    """Run each job whenever it is due, in one background thread."""
    stopped = threading.Event()

    def run() -> None:
        due = dict.fromkeys(jobs, 0.0)
        while not stopped.wait(min(due.values()) - time.monotonic()):
            job = min(due, key=due.__getitem__)
            try:
                pause = job.tick()
            except Exception as error:  # noqa: BLE001 - the tools report it, in their coverage
                log.debug("a background reading failed", error=repr(error))
                pause = LONGEST_WINDOW_SECONDS
            due[job] = time.monotonic() + pause

    threading.Thread(target=run, name="sampler", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
