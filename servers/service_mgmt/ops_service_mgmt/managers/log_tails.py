"""A service's last log lines, from the journal or from its files."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import anyio

from ops_common.results import Gap
from ops_service_mgmt.managers.base import LogTail, Run, Service
from ops_service_mgmt.text import last_lines

JOURNAL_ENTRIES = 300
JOURNAL_SECONDS = 5
FILE_BYTES = 65_536
YOUNG_SECONDS = 10

Entry = dict[str, Any]


async def journal_tail(service: Service) -> LogTail:
    source = f"journal of {service.unit}"
    command = [
        *("journalctl", "--all", "--reverse", f"--lines={JOURNAL_ENTRIES}", "--output=json"),
        "--output-fields=MESSAGE,_SYSTEMD_INVOCATION_ID,INVOCATION_ID",
        *(f"_SYSTEMD_UNIT={service.unit}", "+", f"UNIT={service.unit}", "_PID=1"),
    ]
    try:
        with anyio.fail_after(JOURNAL_SECONDS):
            done = await anyio.run_process(command, check=False)
    except TimeoutError:
        detail = f"journalctl took more than {JOURNAL_SECONDS} s."
        return LogTail(source=source, gap=Gap(what=source, reason="timeout", detail=detail))
    except OSError as error:
        detail = f"Cannot run journalctl: {error.strerror}."
        return LogTail(source=source, gap=Gap(what=source, reason="missing", detail=detail))
    entries = [json.loads(line) for line in done.stdout.splitlines()]
    if not entries:
        return LogTail(
            source=source, gap=_journal_gap(source, done.stderr.decode(errors="replace"))
        )
    runs = [_run(each) for each in _split_runs(entries)[:2]]
    # Just after an automatic restart, the run before it holds the reason.
    young = service.uptime_seconds is not None and service.uptime_seconds < YOUNG_SECONDS
    shown = runs if young and service.restart_count else runs[:1]
    return LogTail(
        source=source,
        lines=last_lines("\n".join(line for run in reversed(shown) for line in run.lines)),
        runs=runs,
        last_at=datetime.fromtimestamp(_time(entries[0]), UTC),
    )


def _split_runs(newest_first: list[Entry]) -> list[list[Entry]]:
    runs: list[list[Entry]] = [[]]
    seen: set[str] = set()
    for entry in newest_first:
        run = str(entry.get("_SYSTEMD_INVOCATION_ID") or entry.get("INVOCATION_ID") or "")
        if run and run not in seen:
            runs += [[]] if seen else []
            seen.add(run)
        runs[-1].append(entry)
    return runs


def _run(newest_first: list[Entry]) -> Run:
    output = "\n".join(_message(entry.get("MESSAGE")) for entry in reversed(newest_first))
    return Run(lines=last_lines(output), seconds=_time(newest_first[0]) - _time(newest_first[-1]))


def _time(entry: Entry) -> float:
    return int(entry["__REALTIME_TIMESTAMP"]) / 1e6


def _message(field: str | list[Any] | None) -> str:
    """journalctl writes bytes as a list of numbers, and a repeated field as a list of values."""
    if not isinstance(field, list):
        return field or ""
    if all(isinstance(item, int) for item in field):
        return bytes(field).decode(errors="replace")
    return " ".join(map(_message, field))


def _journal_gap(source: str, complaint: str) -> Gap | None:
    if "permissions" in complaint or "not seeing messages" in complaint:
        detail = "Add this account to the group systemd-journal."
        return Gap(what=source, reason="denied", detail=detail)
    return Gap(what=source, reason="unreadable", detail=complaint.strip()) if complaint else None


def file_tail(paths: list[str]) -> LogTail:
    source = ", ".join(paths) or "its log files"
    # A log file such as /dev/stdout would be this process's own.
    files = [Path(path) for path in paths if not path.startswith(("/dev/", "/proc/"))]
    try:
        tails = sorted(_end_of(file) for file in files if not file.is_fifo())
    except OSError as error:
        denied = isinstance(error, PermissionError)
        gap = Gap(what=source, reason="denied" if denied else "missing", detail=str(error.strerror))
        return LogTail(source=source, gap=gap)
    if not tails:
        gap = Gap(what=source, reason="missing", detail="The service logs to no file.")
        return LogTail(source=source, gap=gap)
    lines = last_lines("\n".join(text for _, text in tails))
    last_at = datetime.fromtimestamp(tails[-1][0], UTC) if lines else None
    return LogTail(source=source, lines=lines, last_at=last_at)


def _end_of(path: Path) -> tuple[float, str]:
    with path.open("rb") as file:
        facts = os.fstat(file.fileno())
        start = file.seek(max(facts.st_size - FILE_BYTES, 0))
        content = file.read(FILE_BYTES)
    # A line that lost its start may have lost the word that marks a secret.
    whole_lines = content.partition(b"\n")[2] if start else content
    return facts.st_mtime, whole_lines.decode(errors="replace")
