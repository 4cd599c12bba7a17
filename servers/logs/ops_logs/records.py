"""A record: one line of a log, with the lines that belong to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from ops_logs import structured, traces
from ops_logs.levels import Level, inferred_level, stated_level

# Orders all records: time, inode (0 for the journal), and offset or sequence number.
Key = tuple[float, int, int]

MOST_LINES = 2_000
TRACE_SECONDS = 1.0


@dataclass(slots=True)
class Record:
    text: bytes
    message: bytes
    """What the program said, without the time and what a collector put around it."""
    time: float
    """0 until it is known."""
    level: Level | None
    """What the line states. `assemble` infers the rest."""
    stamped: bool
    """Whether the line was written as a record: with a time, in fields, or in a log of neither."""
    writer: bytes = b""
    """Whose output this is, where a collector stamps each line of it."""
    tag: bytes = b""
    """The program's name, where a collector gives it."""
    dated: bool = True
    """False where `time` is only the file's last write."""
    source: str = ""
    inode: int = 0
    position: int = 0

    @classmethod
    def of(
        cls,
        text: bytes,
        message: bytes,
        time: float | None,
        *,
        stamped: bool = True,
        writer: bytes = b"",
    ) -> Self:
        """A record whose level is whatever `message` states, in its header or its fields."""
        fields = structured.read_fields(message)
        if fields and (said := structured.message_of(fields)):
            level, message = structured.level_of(fields), said
        else:
            level = (fields and structured.level_of(fields)) or stated_level(message)
        return cls(text, message, time or 0, level, stamped, writer)

    @property
    def key(self) -> Key:
        return (self.time, self.inode, self.position)

    @property
    def severity(self) -> Level:
        return self.level or inferred_level(self.message)

    def is_addendum(self) -> bool:
        return self.stamped and traces.is_addendum(self.message)

    def may_continue(self) -> bool:
        """Whether this line looks like a part of the one before it."""
        return traces.CONTINUATION.match(self.message) is not None or self.is_addendum()


def assemble(lines: Iterable[Record]) -> Iterator[Record]:
    """Join each line to the one that it continues."""
    draft: _Draft | None = None
    for line in lines:
        if draft and draft.takes(line):
            draft.add(line)
            continue
        if draft:
            yield draft.finish()
        draft = _Draft(line) if line.text.strip() else None
    if draft:
        yield draft.finish()


class _Draft:
    def __init__(self, head: Record) -> None:
        self._head = head
        self._rest: list[Record] = []
        self._lines = 1
        self._last_words = head.message
        self._has_trace = traces.FRAME.match(head.message) is not None

    def takes(self, line: Record) -> bool:
        head = self._head
        if self._lines >= MOST_LINES:
            return False
        if line.stamped:
            if line.writer != head.writer or abs(line.time - head.time) > TRACE_SECONDS:
                return False
            if line.is_addendum():
                return True
            return bool(line.writer) and self._goes_on_with(line)
        if not head.stamped or traces.CONTINUATION.match(line.message):
            return self._goes_on_with(line)
        if traces.CRASH.match(line.message):
            return False
        if line.level:
            # java.util.logging puts the time and the class on a line of their own.
            return not (head.level or self._rest) and head.message.count(b" ") == 1
        return True

    def add(self, line: Record) -> None:
        if not (self._rest or self._head.level or traces.CONTINUATION.match(line.message)):
            self._head.level = line.level
        self._rest.append(line)
        self._lines += line.text.count(b"\n") + 1
        self._has_trace = self._has_trace or traces.FRAME.match(line.message) is not None
        if line.message.strip():
            self._last_words = line.message

    def finish(self) -> Record:
        head = self._head
        if self._rest:
            more = [line.message if line.writer else line.text for line in self._rest]
            head.text = b"\n".join([head.text, *more]).rstrip()
            head.message = b"\n".join([head.message, *(line.message for line in self._rest)])
        if head.level is None:
            head.level = inferred_level(traces.headline(head.message))
            if traces.OPENER.match(head.message):
                head.level = max(head.level, Level.ERROR)
        return head

    def _goes_on_with(self, line: Record) -> bool:
        words = line.message
        if not traces.CONTINUATION.match(words):
            return False
        if traces.OPENER.match(words):
            if self._has_trace:
                return traces.CHAIN.match(self._last_words) is not None
            return self._expects_a_trace()
        if traces.EXCEPTION.match(words):
            if self._has_trace:
                # Python ends a trace with the exception. Java and Node start the next one so.
                return self._last_words.startswith(b"  ") and b" at " not in self._last_words[:8]
            return self._expects_a_trace() and not traces.EXCEPTION.match(self._head.message)
        if self._has_trace or traces.FRAME.match(words):
            return True
        if not line.stamped:
            return self._head.stamped or traces.INDENTED.match(words) is not None
        return not line.level and self._expects_a_trace()

    def _expects_a_trace(self) -> bool:
        """A trace after a harmless line is a crash of its own, not a part of that line."""
        head = self._head
        return max(head.severity, inferred_level(head.message)) >= Level.WARNING
