"""Reads a unit's newest entries through libsystemd. Starting journalctl costs far more."""

import os
from collections.abc import Generator
from ctypes import CDLL, byref, c_size_t, c_uint64, c_void_p, string_at
from functools import cache
from typing import NamedTuple

_LOCAL_ONLY = 1


class Entry(NamedTuple):
    time: float
    invocation: str
    """The start of the unit that it belongs to, if it says."""
    message: str


def newest_entries(unit: str) -> Generator[Entry, None, None]:
    """What the unit wrote, and what systemd wrote about it. Close it on the same thread.

    Files that this account may not read are left out silently. Other trouble is an `OSError`.
    """
    library, journal = _libsystemd(), c_void_p()
    data, size, microseconds = c_void_p(), c_size_t(), c_uint64()

    def field(name: bytes) -> str:
        if library.sd_journal_get_data(journal, name, byref(data), byref(size)) < 0:
            return ""
        return string_at(data, size.value)[len(name) + 1 :].decode(errors="replace")

    _checked(library.sd_journal_open(byref(journal), _LOCAL_ONLY))
    try:
        # "Failed at step" comes from a child of systemd, often gone before its unit is looked up.
        for matches in ([f"_SYSTEMD_UNIT={unit}"], [f"UNIT={unit}", "_UID=0"]):
            for match in matches:
                _checked(library.sd_journal_add_match(journal, match.encode(), c_size_t(0)))
            _checked(library.sd_journal_add_disjunction(journal))
        _checked(library.sd_journal_seek_tail(journal))
        while _checked(library.sd_journal_previous(journal)):
            if library.sd_journal_get_realtime_usec(journal, byref(microseconds)) >= 0:
                invocation = field(b"_SYSTEMD_INVOCATION_ID") or field(b"INVOCATION_ID")
                yield Entry(microseconds.value / 1e6, invocation, field(b"MESSAGE"))
    finally:
        library.sd_journal_close(journal)


@cache
def _libsystemd() -> CDLL:
    return CDLL("libsystemd.so.0")


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(-result, os.strerror(-result))
    return result
