"""How one file's lines are laid out, learnt from a sample, and how to read a line."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from ops_logs import structured, traces
from ops_logs.content import clean
from ops_logs.levels import SYSLOG_LEVELS, stated_level
from ops_logs.records import Record
from ops_logs.stamps import DAY, GLOG, ISO, STAMPS, SYSLOG, TIME_OF_DAY, WEB, Clock, Stamp

_FURTHEST_STAMP = 160
_LONGEST_STAMP = 80
# Stamps that need no sample to be believed, and how far into a line each may start.
_SELF_EVIDENT = ((ISO, 1), (WEB, 80), (SYSLOG, 1), (GLOG, 1))
_PRIORITY = re.compile(rb"<(\d{1,3})>")
_DOCKER = b'{"log":'

# What a collector writes between its own stamp and the program's line.
_CONTAINER = re.compile(rb"(?P<writer>stdout|stderr) [FP](?: |$)")
_RFC_5424 = re.compile(
    rb"(?![A-Z]+ )\w\S* (?P<writer>(?P<tag>\S+) (?:\d+|-)) \S+ (?:-(?: |$)|(?=\[))"
)
_RFC_3164 = re.compile(rb"(?![A-Z]+ )[\w.-]+ (?P<writer>(?P<tag>[^\s:\[]+)(?:\[\d+\])?):(?: |$)")
_DOCKER_TIMESTAMPS = re.compile(rb"(?<=\.\d{9}Z )(?P<writer>)")

# What stands around a stamp, such as a host and a program, comes again and again.
_level_in = lru_cache(maxsize=4096)(stated_level)


@dataclass(frozen=True)
class _Vote:
    stamp: Stamp
    start: int
    time: float


class Layout:
    def __init__(self, sample: list[bytes], clock: Clock) -> None:
        self.clock = clock
        self.doubt: str | None = None
        """What a reader should know about this file's times."""
        lines = [line for line in sample if not traces.CONTINUATION.match(line)]
        plain = [line for line in lines if not self._time_in_fields(line)]
        learnt = self._learn_stamp(plain)
        self._stamps = [(stamp.pattern, reach) for stamp, reach in (*learnt, *_SELF_EVIDENT)]
        self.dated = bool(learnt) or len(plain) < len(lines)
        self._envelope = self._learn_envelope(lines)
        if sample and not self.dated:
            self.doubt = "Its times cannot be read, so all of it counts as of its last write."

    def read(self, line: bytes) -> Record:
        fields = structured.read_fields(line)
        if fields and (time := structured.time_of(fields, self.clock)):
            if line.startswith(_DOCKER):
                text = clean(str(fields["log"]).encode()).rstrip(b"\n")
                return Record.of(text, text, time, writer=str(fields.get("stream")).encode())
            message = structured.message_of(fields) or line
            return Record(line, message, time, structured.level_of(fields), stamped=True)
        stamp = self._find_stamp(line)
        if stamp is None:
            if traces.FRAME.match(line):
                return Record(line, line, 0, None, stamped=False)
            # Where lines have no time as a rule, lacking one does not make a line a continuation.
            stands_alone = not (self.dated or traces.CONTINUATION.match(line))
            return Record.of(line, line, None, stamped=stands_alone or self._is_json(line))
        envelope = self._envelope and self._envelope.match(line, stamp.end())
        record = Record.of(line, line[(envelope or stamp).end() :], self.clock.read(stamp))
        if envelope:
            record.writer = envelope["writer"] or b" "
            record.tag = envelope.groupdict().get("tag") or b""
            record.level = _level_in(envelope[0]) or record.level
        if stamp.start():
            before = line[: stamp.start()]
            if priority := _PRIORITY.match(before):
                record.level = record.level or SYSLOG_LEVELS[int(priority[1]) % 8]
            else:
                record.level = _level_in(before) or record.level
        return record

    def time_of(self, line: bytes) -> float:
        """The same as `read(line).time`, for less."""
        if time := self._time_in_fields(line):
            return time
        stamp = self._find_stamp(line)
        return (stamp and self.clock.read(stamp)) or 0

    def is_anchor(self, line: bytes) -> bool:
        """Whether `line` starts a record, whatever came before it."""
        if self._is_json(line):
            return True
        if not line.startswith(_DOCKER) and (stamp := self._find_stamp(line)):
            if not self._envelope:
                return not traces.is_addendum(line, stamp.end())
            message = line[(self._envelope.match(line, stamp.end()) or stamp).end() :]
            if not structured.read_fields(message):
                return not (traces.CONTINUATION.match(message) or traces.is_addendum(message))
        elif self.dated and not structured.read_fields(line):
            return False
        record = self.read(line)
        return record.stamped and not record.may_continue()

    def _time_in_fields(self, line: bytes) -> float | None:
        fields = structured.read_fields(line)
        return structured.time_of(fields, self.clock) if fields else None

    @staticmethod
    def _is_json(line: bytes) -> bool:
        return line.startswith(b'{"') and not line.startswith(_DOCKER)

    def _find_stamp(self, line: bytes) -> re.Match[bytes] | None:
        if line.startswith((b"\t", b"  ")):
            return None
        for pattern, reach in self._stamps:
            found = pattern.search(line, 0, reach + _LONGEST_STAMP)
            if found and found.start() <= reach:
                return found
        return None

    def _learn_stamp(self, lines: list[bytes]) -> list[tuple[Stamp, int]]:
        """The stamp that comes first on most lines, and how far into a line it may start."""
        votes = [vote for line in lines for vote in self._votes(line)]
        counts = Counter(vote.stamp for vote in votes)
        if not counts:
            return []

        def age(stamp: Stamp) -> float:
            return min(abs(self.clock.written - v.time) for v in votes if v.stamp is stamp)

        # 01/02/2026 has two readings. Take the one that ends nearest to the last write.
        most = max(counts.values())
        best, *rivals = sorted((stamp for stamp in counts if counts[stamp] == most), key=age)
        starts = [vote.start for vote in votes if vote.stamp is best]
        leading = sum(start <= 1 for start in starts) >= 0.9 * most
        if most < len(lines) * (0.02 if leading and not best.weak else 0.5):
            return []
        if best is TIME_OF_DAY:
            self.doubt = "Its times have no date, so all count as within a day of its last write."
        elif age(best) > 2 * DAY and any("/" in rival.name for rival in rivals):
            self.doubt = f"Its dates have more than one reading, and were read as {best.name}."
        return [(best, 1 if leading else max(starts) + 40)]

    def _votes(self, line: bytes) -> list[_Vote]:
        votes: list[_Vote] = []
        for stamp in STAMPS:
            found = stamp.pattern.search(line, 0, _FURTHEST_STAMP)
            if not found or (stamp.weak and votes and found.start() > 2):
                continue
            if time := self.clock.read(found):
                votes.append(_Vote(stamp, found.start(), time))
                if found.start() <= 1 and "/" not in stamp.name:
                    break
        first = min((vote.start for vote in votes), default=0)
        return [vote for vote in votes if vote.start == first]

    def _learn_envelope(self, lines: list[bytes]) -> re.Pattern[bytes] | None:
        stamps = [stamp for line in lines if (stamp := self._find_stamp(line))]
        for envelope in (_CONTAINER, _RFC_5424, _RFC_3164, _DOCKER_TIMESTAMPS):
            fits = [fit for s in stamps if (fit := envelope.match(s.string, s.end()))]
            # "connection failed: " has the shape of "host program: ", but no process id.
            if len(fits) > len(stamps) * 0.7 and (
                envelope is not _RFC_3164
                or stamps[0].re is SYSLOG.pattern
                or any(fit["writer"].endswith((b"]", b"kernel")) for fit in fits)
            ):
                return envelope
        return None
