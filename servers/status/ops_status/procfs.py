"""Small reads of the kernel's files."""

import os
from functools import cache

from ops_common.identity import account_name
from ops_common.results import Model


class Pressure(Model):
    """The share of the last 10 seconds in which some tasks, or all, waited for a resource."""

    some_percent: float
    full_percent: float


def read(path: str) -> bytes:
    """Makes half the system calls that `open` would."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return b"".join(iter(lambda: os.read(descriptor, 65536), b""))
    finally:
        os.close(descriptor)


def read_counters(path: str) -> dict[bytes, int]:
    """A file whose lines are `name value`."""
    words = read(path).split()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))


def read_pressure(resource: str) -> Pressure:
    lines = (line.split() for line in read(f"/proc/pressure/{resource}").splitlines())
    averages = {kind: float(average.removeprefix(b"avg10=")) for kind, average, *_ in lines}
    return Pressure(some_percent=averages[b"some"], full_percent=averages.get(b"full", 0))


def pids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal()]


def text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 1) if whole else 0.0


# A look-up may go to a directory server.
user_name = cache(account_name)
