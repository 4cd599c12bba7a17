"""A service's last log lines, from the journal or from its files."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from ops_common.clues.lines import with_short_traces
from ops_common.results import Gap
from ops_service_mgmt.managers.base import LogTail, Run, Service
from ops_service_mgmt.managers.journal import Entry, newest_entries
from ops_service_mgmt.text import MAX_LINES, last_lines

JOURNAL_ROOTS = (Path("/var/log/journal"), Path("/run/log/journal"))
JOURNAL_ENTRIES = 300
JOURNAL_SECONDS = 5
# Masking needs the header of a private key, which may lie this far before the lines shown.
KEY_LINES = 55
FILE_BYTES = 65_536
YOUNG_SECONDS = 10


async def journal_tail(service: Service) -> LogTail:
    source = f"journal of {service.unit}"
    try:
        async with asyncio.timeout(JOURNAL_SECONDS):
            found = await asyncio.to_thread(_last_two_runs, service)
    except TimeoutError:
        detail = f"Reading it took more than {JOURNAL_SECONDS} s."
        return LogTail(source=source, gap=Gap(what=source, reason="timeout", detail=detail))
    except OSError as error:
        return LogTail(source=source, gap=Gap(what=source, reason="unreadable", detail=str(error)))
    if not found:
        return LogTail(source=source, gap=_journal_gap(source))
    runs = list(map(_run, found))
    # Just after an automatic restart, the run before it holds the reason.
    young = service.uptime_seconds is not None and service.uptime_seconds < YOUNG_SECONDS
    shown = runs if young and service.restart_count else runs[:1]
    return LogTail(
        source=source,
        lines=last_lines("\n".join(line for run in reversed(shown) for line in run.lines)),
        runs=runs,
        last_at=datetime.fromtimestamp(found[0][0].time, UTC),
    )


def _last_two_runs(service: Service) -> list[list[Entry]]:
    """Newest first, as are their entries."""
    runs: list[list[Entry]] = [[]]
    seen: set[str] = set()
    with closing(newest_entries(service.unit)) as entries:
        # Only after a run has ended does it matter when that began.
        steady = service.pid and not service.restart_count
        for entry in _just_the_end(entries) if steady else islice(entries, JOURNAL_ENTRIES):
            if entry.invocation and entry.invocation not in seen:
                if len(seen) == 2:
                    break
                runs += [[]] if seen else []
                seen.add(entry.invocation)
            runs[-1].append(entry)
    return list(filter(None, runs))


def _just_the_end(newest_first: Iterator[Entry]) -> list[Entry]:
    """Enough entries for `last_lines`, which leaves out blank lines and most of a stack trace."""
    enough = MAX_LINES + KEY_LINES
    read = list(islice(newest_first, enough))
    kept = with_short_traces(entry.message for entry in read if entry.message.strip())
    if len(list(kept)) < enough:
        read += islice(newest_first, JOURNAL_ENTRIES - enough)
    return read


def _run(newest_first: list[Entry]) -> Run:
    output = "\n".join(entry.message for entry in reversed(newest_first))
    return Run(lines=last_lines(output), seconds=newest_first[0].time - newest_first[-1].time)


def _journal_gap(source: str) -> Gap | None:
    """Why the journal showed nothing, unless it really holds nothing."""
    folders = [folder for root in JOURNAL_ROOTS for folder in root.glob("*")]
    if any(os.access(it / "system.journal", os.R_OK, effective_ids=True) for it in folders):
        return None
    if not folders:
        return Gap(what=source, reason="missing", detail="This host has no journal files.")
    return Gap(
        what=source, reason="denied", detail="Add this account to the group systemd-journal."
    )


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
