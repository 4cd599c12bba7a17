"""The logs that one call is about, and what it could not read of them."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, cached_property

from ops_common.errors import NotHereError
from ops_common.results import Coverage, Gap
from ops_common.server import Server
from ops_common.settings.logs import LogSettings, LogSource
from ops_common.text import clip
from ops_common.units import short_name
from ops_logs import journal
from ops_logs.logfile import LogFile
from ops_logs.records import Record
from ops_logs.scan import Piece, Scan
from ops_logs.sources import SYSLOG_COPIES, SourceFiles, well_known_sources
from ops_logs.spans import WholeFile
from ops_logs.stamps import DAY

THOROUGH_BYTES = 8 * 1024 * 1024
_ROTATION_SECONDS = 300
_MOST_NAMES = 30
_MOST_GAPS = 12


def searched_sources(settings: LogSettings) -> dict[str, LogSource]:
    """The files that a search of everything reads."""
    if settings.sources is not None:
        return settings.sources
    sources = well_known_sources()
    return (
        _beside_the_journal(sources) if settings.journal and not journal.unavailable() else sources
    )


def _beside_the_journal(well_known: dict[str, LogSource]) -> dict[str, LogSource]:
    return {name: source for name, source in well_known.items() if name not in SYSLOG_COPIES}


class Selection(ExitStack):
    """Holds the files open until it is left."""

    def __init__(self, server: Server, service: str, scan: Scan) -> None:
        super().__init__()
        self.scan = scan
        self.may_read = cache(server.may_read)
        self._service = short_name(service.strip())
        if self._service:
            server.require_read(self._service)
        settings = server.config.logs
        self._journal_gap = journal.unavailable() if settings.journal else None
        self.has_journal = settings.journal and not self._journal_gap
        self._discovered = settings.sources is None
        sources = well_known_sources() if settings.sources is None else settings.sources
        self.sources = {name: source for name, source in sources.items() if self.may_read(name)}
        self._read: list[str] = []
        self._files: list[LogFile] = []

    def run(self, take: Callable[[list[Record]], None]) -> None:
        self.scan.run(self._pieces, take)

    @cached_property
    def _pieces(self) -> list[Piece]:
        chosen = self._chosen()
        pieces = self._journal_pieces(has_files=bool(chosen))
        if self._service and not (chosen or self._is_known_unit()):
            raise NotHereError(self._unknown_service())
        for name in chosen:
            self.open(name)
        return [*pieces, *self._file_pieces()]

    def open(self, name: str) -> list[LogFile]:
        opened = SourceFiles(name, self.sources[name], self)
        self.scan.gaps += opened.gaps
        if opened.files or not opened.gaps:
            self._read.append(name)
        # Two sources may name the same file.
        known = {file.identity for file in self._files}
        self._files += [file for file in opened.files if file.identity not in known]
        return opened.files

    def open_journal(self, service: str, *, needed: bool = True) -> journal.Journal | None:
        if self._journal_gap and (needed or self._journal_gap.reason == "denied"):
            self.scan.gaps.append(self._journal_gap)
        if not self.has_journal or (service and not journal.UNIT_NAME.fullmatch(service)):
            return None
        self._read.append("journal")
        return journal.Journal(service or None, self.may_read)

    def coverage(self) -> Coverage:
        late = f"Not read to the end in {self.scan.seconds:g} s. Name a service or a shorter time."
        gaps = [Gap(what=name, reason="timeout", detail=late) for name in self.scan.unfinished]
        gaps += dict.fromkeys(self.scan.gaps)
        for file in self._files:
            doubt = file.layout.doubt if file.was_read else None
            for detail in filter(None, (file.content.damage, doubt)):
                gaps.append(Gap(what=str(file.path), reason="partial", detail=detail))
        if not (self._read or gaps):
            detail = "No such log is set up for you. See logs.journal and logs.sources."
            gaps.append(Gap(what="logs", reason="missing", detail=detail))
        if len(gaps) > _MOST_GAPS:
            rest = gaps[_MOST_GAPS:]
            detail = clip(", ".join(f"{gap.what} ({gap.reason})" for gap in rest), 500)
            gaps[_MOST_GAPS:] = [Gap(what=f"{len(rest)} more", reason="partial", detail=detail)]
        return Coverage(read=_abridged(self._read), gaps=gaps)

    def _chosen(self) -> list[str]:
        sources = self.sources
        if self._discovered and self.has_journal and self._service in ("", journal.KERNEL):
            sources = _beside_the_journal(sources)
        return [name for name in sources if self._service in ("", short_name(name))]

    def _journal_pieces(self, *, has_files: bool) -> list[Piece]:
        entries = self.open_journal(self._service, needed=not has_files)
        if entries is None:
            return []
        severe = journal.Journal(entries.service, self.may_read, by_priority=True)
        return [entries, severe] if self.scan.by_level else [entries]

    def _file_pieces(self) -> list[Piece]:
        pieces: list[Piece] = []
        allowance = THOROUGH_BYTES
        for file in sorted(self._files, key=lambda file: -file.clock.written):
            # A day of leeway covers a wrong timezone and a clock that was stepped back.
            idle = file.clock.written + DAY < self.scan.since
            piece = WholeFile(file, math.inf, thorough=True)
            if piece.size <= allowance and not idle:
                allowance -= piece.size
            else:
                # The end of a compressed file cannot be looked at, but it was rotated by then.
                latest = (
                    math.inf
                    if file.seekable and not idle
                    else file.clock.written + _ROTATION_SECONDS
                )
                piece = WholeFile(file, latest, thorough=False)
            pieces.append(piece)
        return pieces

    def _is_known_unit(self) -> bool:
        denied = self._journal_gap and self._journal_gap.reason == "denied"
        if denied or self._service == journal.KERNEL:
            return True  # If nothing can be read of it, the coverage says why.
        unit = journal.Journal(self._service, self.may_read)
        return "journal" in self._read and unit.has_entries(self.scan)

    def _unknown_service(self) -> str:
        units = filter(self.may_read, journal.units()) if self.has_journal else ()
        known = ", ".join(_abridged(list(dict.fromkeys([*self.sources, *units])))) or "none"
        return (
            f"There are no logs named {clip(self._service, 80)!r}. Known names: {known}. "
            "To add a log file, name it under logs.sources."
        )


def _abridged(names: list[str]) -> list[str]:
    more = len(names) - _MOST_NAMES
    return [*names[:_MOST_NAMES], f"and {more} more"] if more > 0 else names
