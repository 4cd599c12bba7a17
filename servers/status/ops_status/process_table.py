"""One quick pass over every process.

It reads a single file for each, which is several times as fast as psutil's process list.
"""

import os
import time
from typing import NamedTuple

from ops_status.meters import Window
from ops_status.procfs import pids

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")

_STATES = {
    b"R": "running",
    b"S": "sleeping",
    b"D": "blocked",
    b"T": "stopped",
    b"t": "traced",
    b"Z": "zombie",
    b"I": "idle",
}


class Stat(NamedTuple):
    """The figures in /proc/PID/stat."""

    pid: int
    name: bytes
    state: str
    parent_pid: int
    cpu_ticks: int
    threads: int
    start_ticks: int
    memory_bytes: int

    @property
    def age_seconds(self) -> float:
        return time.clock_gettime(time.CLOCK_BOOTTIME) - self.start_ticks / TICKS_PER_SECOND


Table = dict[int, Stat]


def read_stat(pid: int) -> Stat:
    descriptor = os.open(b"/proc/%d/stat" % pid, os.O_RDONLY)
    try:
        line = os.read(descriptor, 1024)
    finally:
        os.close(descriptor)
    # A name may hold spaces and brackets of its own.
    head, _, tail = line.rpartition(b") ")
    fields = tail.split(b" ", 22)
    return Stat(
        pid,
        head.partition(b"(")[2],
        _STATES.get(fields[0], "other"),
        int(fields[1]),
        int(fields[11]) + int(fields[12]),
        int(fields[17]),
        int(fields[19]),
        int(fields[21]) * PAGE_BYTES,
    )


def read_table() -> Table:
    table = {}
    for pid in pids():
        try:
            table[pid] = read_stat(pid)
        except (OSError, IndexError):  # It has just ended, or /proc hides it from this account.
            continue
    return table


def cpu_percent(window: Window[Table], now: Stat) -> float:
    """Of one core, as `top` counts it."""
    then = window.before.get(now.pid)
    if then and then.start_ticks == now.start_ticks:
        ticks, seconds = now.cpu_ticks - then.cpu_ticks, window.seconds
    else:
        ticks, seconds = now.cpu_ticks, max(now.age_seconds, 0.05)
    if not ticks:
        return 0.0
    return round(min(100 * ticks / TICKS_PER_SECOND / seconds, 100 * now.threads), 1)
