"""The systemd journal, read through journalctl."""

import math
import os
import re
import select
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ops_common.redaction import MASK
from ops_common.results import Gap
from ops_common.units import short_name
from ops_logs import traces
from ops_logs.content import clean
from ops_logs.levels import SYSLOG_LEVELS, Level
from ops_logs.needles import Needle
from ops_logs.presenting import masked
from ops_logs.records import TRACE_SECONDS, Key, Record, assemble
from ops_logs.scan import Piece, Scan

KERNEL = "kernel"
UNIT_NAME = re.compile(r"\w[\w:.@\\-]{0,250}", re.ASCII)

_FOLDERS = (Path("/var/log/journal"), Path("/run/log/journal"))
_FIELDS = "MESSAGE,PRIORITY,SYSLOG_IDENTIFIER,UNIT,COREDUMP_UNIT,_SYSTEMD_UNIT,_PID,_UID,_TRANSPORT"
_UNIT_KINDS = (".service", ".socket", ".timer", ".mount", ".scope", ".path", ".slice", ".target")
# Most entries state early on that they are harmless, which spares journalctl the other patterns.
_NOT_CALM = (
    r"(?!(?:\[?\d[\d :.,TZ+/\[\]-]*+|\[)?(?-i:INFO|DEBUG)[ \]:]"
    r'|(?:(?:time|ts)=(?:"[^"]*+"|\S++) )?level=(?i:info|debug) '
    r'|\{(?:"\w++": ?(?:"[^"]*+"|[\d.]++), ?){0,2}"level": ?"(?i:info|debug)")'
)
# Each line of a trace is an entry of its own, and so is the line that it belongs to.
_TRACE_LINES = (
    rf"{_NOT_CALM}(?-i:{traces.CONTINUATION_PATTERN}"
    r"|(?:[^EFC\x1b]*+.)*?[^EFC\x1b]*+(?:ERROR|FATAL|CRITICAL|\x1b))"
)


def unavailable() -> Gap | None:
    """Why the system's journal cannot be read. journalctl would just show nothing."""
    files = [file for folder in _FOLDERS for file in folder.glob("*/system.journal")]
    shut = any(not os.access(each, os.R_OK) for folder in _FOLDERS for each in folder.glob("*"))
    if files and shutil.which("journalctl") and all(os.access(file, os.R_OK) for file in files):
        return None
    if shut or (files and shutil.which("journalctl")):
        detail = "This server's account may not read it. Add it to the group systemd-journal."
        return Gap(what="journal", reason="denied", detail=detail)
    detail = "This host has no systemd journal. Set logs.journal to false."
    return Gap(what="journal", reason="missing", detail=detail)


def units() -> list[str]:
    listing = ["journalctl", "--quiet", "--field=_SYSTEMD_UNIT"]
    names = subprocess.run(listing, capture_output=True, text=True, timeout=30, check=False).stdout
    return [KERNEL, *sorted(short_name(name) for name in names.split() if name.endswith("service"))]


@dataclass(frozen=True)
class Journal:
    """One run of journalctl, over one service or all."""

    service: str | None
    may_read: Callable[[str], bool]
    by_priority: bool = False
    """Whether to fetch the entries with a severe priority, which need no telling word."""
    name = "journal"
    size = 2**40
    newest = (math.inf, 0, 0)

    def narrow(self, scan: Scan, size: int) -> list[Piece] | None:
        return None

    def has_entries(self, scan: Scan) -> bool:
        return any(self._entries(scan, ["--lines=1"]))

    def read(self, scan: Scan) -> Iterator[list[Record]]:
        options = ["--reverse", *_window(scan.since - TRACE_SECONDS, scan.until + TRACE_SECONDS)]
        severe = max(p for p, level in enumerate(SYSLOG_LEVELS) if level >= scan.least)
        if self.by_priority:
            options.append(f"--priority={severe}")
        elif scan.needle:
            wanted = (_at_any_word if scan.by_level else _anywhere)(scan.needle.patterns)
            pattern = f"^(?:{_TRACE_LINES}|{wanted})"
            options += ["--case-sensitive=no", f"--grep={pattern}"]
        joiner = _Joiner()
        for entries in self._entries(scan, options):
            if scan.by_level and not self.by_priority:
                entries = [entry for entry in entries if _priority(entry) > severe]
            lines = self._lines(entries)
            if scan.needle and not scan.by_level:
                lines = [line for line in lines if not _found_by_its_secret(line, scan.needle)]
            yield joiner.add(lines)
            if lines and not scan.wants((lines[-1].time + TRACE_SECONDS * joiner.busy, 0, 2**63)):
                return
        yield joiner.finish()

    def around(self, scan: Scan, key: Key, entries: int) -> list[Record]:
        """The records made of up to `entries` entries on each side of `key`, oldest first."""
        lines: dict[Key, Record] = {}
        for options in (["--reverse", *_window(-math.inf, key[0])], _window(key[0], math.inf)):
            wanted = len(lines) + entries
            for batch in self._entries(scan, options):
                lines.update((line.key, line) for line in self._lines(batch))
                if len(lines) >= wanted or scan.over:
                    break
        joiner = _Joiner()
        records = joiner.add([lines[key] for key in sorted(lines, reverse=True)]) + joiner.finish()
        return sorted(records, key=lambda record: record.key)

    def _lines(self, entries: list[dict[str, Any]]) -> list[Record]:
        return [line for line in map(_read_entry, entries) if self.may_read(line.source)]

    def _matches(self) -> list[str]:
        if self.service is None:
            return []
        if self.service == KERNEL:
            return ["_TRANSPORT=kernel"]
        unit = self.service if self.service.endswith(_UNIT_KINDS) else f"{self.service}.service"
        return [
            *(f"_SYSTEMD_UNIT={unit}", "+", f"UNIT={unit}", "_PID=1", "+"),
            *(f"COREDUMP_UNIT={unit}", "+"),
            # The last words of a process arrive after it is gone, and so without their unit.
            f"SYSLOG_IDENTIFIER={self.service}",
        ]

    def _entries(self, scan: Scan, options: list[str]) -> Iterator[list[dict[str, Any]]]:
        """Batches of entries. An empty one now and then lets the reader give up."""
        command = ["journalctl", "--quiet", "--all", "--output=json", f"--output-fields={_FIELDS}"]
        with subprocess.Popen(
            [*command, *options, *self._matches()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        ) as process:
            assert process.stdout
            assert process.stderr
            try:
                unfinished = b""
                while True:
                    if not select.select([process.stdout], [], [], 0.1)[0]:
                        yield []
                    elif chunk := process.stdout.read(65_536):
                        scan.bytes_read += len(chunk)
                        *lines, unfinished = (unfinished + chunk).split(b"\n")
                        yield [from_json(line) for line in lines if line.startswith(b"{")]
                    else:
                        break
                # Finding nothing exits with 1 too, but silently.
                if (complaint := process.stderr.read()) and process.wait():
                    raise OSError(f"journalctl failed: {complaint.decode(errors='replace')[:300]}")
            finally:
                process.kill()


class _Joiner:
    """Joins lines that come newest first, and mixed with other programs' lines, into records."""

    def __init__(self) -> None:
        self._waiting: dict[bytes, list[Record]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def add(self, lines: list[Record]) -> list[Record]:
        records: list[Record] = []
        for line in lines:
            if self._skips_lines(line):
                records += self._release(line.writer)
            self._waiting.setdefault(line.writer, []).append(line)
            if not line.may_continue():
                records += self._release(line.writer)
        for writer, waiting in list(self._waiting.items()) if lines else ():
            if waiting[-1].time - lines[-1].time > TRACE_SECONDS or len(waiting) > 10_000:
                records += self._release(writer)
        return records

    def finish(self) -> list[Record]:
        return [record for writer in list(self._waiting) for record in self._release(writer)]

    def _skips_lines(self, line: Record) -> bool:
        """A logger writes a line and its trace at once, so no entry comes between the two."""
        waiting = self._waiting.get(line.writer)
        return bool(
            waiting
            and waiting[-1].position - line.position > 1
            and not traces.CONTINUATION.match(line.message)
            and not traces.INDENTED.match(waiting[-1].message)
        )

    def _release(self, writer: bytes) -> Iterator[Record]:
        return assemble(reversed(self._waiting.pop(writer)))


def _anywhere(patterns: Sequence[str]) -> str:
    return f"(?s:.*?)(?:{'|'.join(patterns)})"


def _at_any_word(patterns: Sequence[str]) -> str:
    """journalctl tries each alternative in turn at each place, so spare it most of both."""
    endings: dict[str, list[str]] = defaultdict(list)
    signs = []
    for pattern in patterns:
        if word := re.fullmatch(r"(?:\\b)?([a-z])([a-z].*)", pattern):
            endings[word[1]].append(word[2])
        else:
            signs.append(pattern)
    words = "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items())
    # A word starts after a separator, or at a capital, as in KeyError and IOException.
    step = r"(?-i:[A-Z]?[a-z0-9]++|[A-Z]++(?![a-z])|[\s\S])"
    cue = f"(?=[a-z]{{2}})(?:{words})|(?![a-z]{{2}}|\\d\\w{{3}})(?:{'|'.join(signs)})"
    return f"{_NOT_CALM}(?>{step})*?(?:{cue})"


def _found_by_its_secret(line: Record, needle: Needle) -> bool:
    """journalctl searches unmasked text. Such a line could show up as the head of a trace."""
    visible = masked(line.text)
    return MASK in visible and not (
        re.match(_TRACE_LINES, visible) or needle.find(visible.replace(MASK, "\0").encode())
    )


def _window(since: float, until: float) -> list[str]:
    bounds = {"since": since, "until": until}
    return [f"--{name}=@{max(at, 1):.6f}" for name, at in bounds.items() if math.isfinite(at)]


def _read_entry(entry: dict[str, Any]) -> Record:
    text = clean(_field(entry.get("MESSAGE")))
    source = _source_of(entry)
    line = Record.of(text, text, int(entry["__REALTIME_TIMESTAMP"]) / 1e6)
    line.source, line.writer = source, f"{source} {entry.get('_PID')}".encode()
    line.position = int(entry["__CURSOR"].partition(";i=")[2].partition(";")[0], 16)
    labelled = SYSLOG_LEVELS[_priority(entry)]
    # Plain output is all labelled info. systemd and the kernel are as calm about a crash.
    unlabelled = entry.get("_TRANSPORT") == "stdout" and labelled == Level.INFO
    if entry.get("_PID") == "1" or source == KERNEL:
        line.level = max(labelled, line.severity)
    elif not (line.level or unlabelled):
        line.level = labelled
    return line


def _source_of(entry: dict[str, Any]) -> str:
    if entry.get("_TRANSPORT") == KERNEL:
        return KERNEL
    # Any program can set UNIT, so it counts only from those that speak for others.
    about = entry.get("_UID") == "0" and (
        entry.get("COREDUMP_UNIT") or (entry.get("_PID") == "1" and entry.get("UNIT"))
    )
    name = about or entry.get("_SYSTEMD_UNIT") or entry.get("SYSLOG_IDENTIFIER") or "journal"
    return short_name(_field(name).decode(errors="replace"))[:255]


def _priority(entry: dict[str, Any]) -> int:
    priority = entry.get("PRIORITY")
    return int(priority) if priority in ("0", "1", "2", "3", "4", "5", "7") else 6


def _field(value: object) -> bytes:
    """A field is text, a list of byte values, or a list of either where it was repeated."""
    if isinstance(value, str):
        return value.encode()
    if not isinstance(value, list):
        return b""
    return (
        bytes(value) if all(isinstance(v, int) for v in value) else b"\n".join(map(_field, value))
    )
