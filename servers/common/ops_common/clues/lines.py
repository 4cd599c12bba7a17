"""Tells the lines of a program's output apart, whatever language it is written in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

FRAMES_KEPT = 4

Kind = Literal["error", "warning", "trace", "progress", "info", "plain"]

_LEVEL = re.compile(
    r"\b(DEBUG|TRACE|INFO|NOTICE|WARN(?:ING)?|ERR(?:OR)?|CRIT(?:ICAL)?|FATAL|EMERG|SEVERE|PANIC)\b"
    r"|(?i:(?:\[|^|\b(?:level|lvl|severity)\"?[=:] ?\"?)"
    r"(debug|trace|info|note|notice|warn(?:ing)?|err(?:or)?|crit(?:ical)?|fatal|emerg|alert)\b)"
    r"|\"level\": ?([1-6]0)\b"
)
# As pino and bunyan write them.
_NUMBERED_LEVELS = {
    "10": "trace",
    "20": "debug",
    "30": "info",
    "40": "warn",
    "50": "error",
    "60": "fatal",
}
_TROUBLE = re.compile(
    r"error|exception|\b(?:fail(?:s|ed|ure)?|fatal|panic(?:ked)?|abort(?:ed|ing)?|cannot|can't"
    r"|could(?: not|n't)|unable|denied|refused|invalid|missing|not found|giving up|refusing)\b"
    r"|\bnot (?:permitted|allowed|supported)|错误|失败|异常",
    re.IGNORECASE,
)
# The program dealt with it, or reports on something else: a count, or a request that it served.
_HARMLESS = re.compile(
    r"\b(?:optional|ignor(?:ed|ing)|skipp(?:ed|ing)|using (?:the )?(?:built-in )?defaults?"
    r"|falling back|continuing|recovered|(?:0|no) (?:errors?|failures?|failed))\b"
    r"|\b(?:errors?|failures?|failed)\"?[=:] ?(?:0|null|nil|none|false)\b"
    r"|HTTP/[\d.]+\" \d{3} ",
    re.IGNORECASE,
)
_PROGRESS = re.compile(
    r"\b(?:start(?:ed|ing)|ready|listening|serving|(?:re)?connected|loaded|ok|succe\w+)\b",
    re.IGNORECASE,
)
_TRACE = re.compile(r"\s|Traceback \(|During handling of|The above exception|goroutine \d|[}^]")
# Rust, Java, Node and .NET indent the error behind an error, as if it were part of a stack trace.
_NESTED_CAUSE = re.compile(
    r"\s+(?:\d+: (?!\S*::|0x|\w+$)|Caused by|\[cause\]|--->|.*\(os error"
    r"|\w+\.[\w.]+(?:Error|Exception): )"
)
_FRAME = re.compile(r"\s|goroutine \d|created by |[\w./*()-]+\(.*\)$")
# Not a plain line that only quotes the JSON of a reply.
_IS_RECORD = re.compile(r'^\{|\b(?:msg|message|level)=|"(?:level|severity)":')
_MESSAGE_FIELD = re.compile(r'\b(?:msg|message|err|error)(?:=|": ?)"((?:[^"\\]|\\.)+)"')
_PREAMBLE = re.compile(
    r"^(?:\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,:+Z-]*"
    r"(?: UTC| [A-Z]{1,2}[MSDE]T\b)?\]?"
    r"|\[\w+\]|\d+#\d+:|(?:ERROR|FATAL|CRITICAL|WARN(?:ING)?)\b:?|[\s|-])+"
)


@dataclass(frozen=True)
class Line:
    text: str
    kind: Kind
    has_level: bool

    @property
    def is_trouble(self) -> bool:
        return self.kind in ("error", "warning")

    @property
    def message(self) -> str:
        """Without its time and level, or the other fields of a JSON or logfmt record."""
        values = _MESSAGE_FIELD.findall(self.text) if _IS_RECORD.search(self.text) else []
        fields = [value.replace('\\"', '"') for value in values]
        return ": ".join(fields) or _PREAMBLE.sub("", self.text) or self.text


def with_short_traces(lines: Iterable[str]) -> Iterator[str]:
    """Leaves out the middle of long stack traces, which would push their error out of a tail."""
    for is_trace, group in groupby(
        lines, key=lambda it: bool(_FRAME.match(it) and not _NESTED_CAUSE.match(it))
    ):
        run = list(group)
        if is_trace and len(run) > 2 * FRAMES_KEPT + 1:
            run[FRAMES_KEPT:-FRAMES_KEPT] = [f"  ... {len(run) - 2 * FRAMES_KEPT} more lines"]
        yield from run


def is_managers(service: str, text: str) -> bool:
    """Whether systemd wrote the line about the service, which did not write it itself."""
    verbs = r"Start(?:ing|ed)|Stop(?:ping|ped)|Reload(?:ing|ed)|Finished|Failed to \w+|Mounting"
    unit = rf"{re.escape(service)}(?:\.service|(?<=\.mount)|(?<=\.socket))"
    return bool(re.match(rf"{unit}: |(?:{verbs}|Dependency failed for) {unit}", text))


def classify(text: str, *, known_error: bool) -> Line:
    """`known_error` says that the text matches a signature, which needs no alarming word."""
    match = _LEVEL.search(text[:120])
    level = (match[1] or match[2] or _NUMBERED_LEVELS[match[3]]).lower() if match else ""
    troubled = known_error or _TROUBLE.search(text)
    kind: Kind
    if level.startswith(("fatal", "crit", "emerg", "panic", "alert")):
        kind = "error"
    elif level in ("debug", "trace", "info", "note", "notice"):
        kind = "progress" if _PROGRESS.search(text) else "info"
    elif _NESTED_CAUSE.match(text):
        kind = "error"
    elif _TRACE.match(text) and not level:
        kind = "trace"
    elif _HARMLESS.search(text):
        kind = "plain"
    elif level or troubled:
        kind = "warning" if level.startswith("warn") else "error"
    else:
        kind = "progress" if _PROGRESS.search(text) else "plain"
    return Line(text, kind, has_level=bool(level))


def last_trouble(lines: Sequence[Line]) -> Sequence[Line]:
    """The last run of complaints that no sign of progress interrupts, with their stack traces."""
    end = max((at for at, line in enumerate(lines) if line.is_trouble), default=-1)
    if end < 0:
        return []
    start = max((at for at in range(end) if lines[at].kind in ("progress", "info")), default=-1)
    while end + 1 < len(lines) and lines[end + 1].kind == "trace":
        end += 1
    return lines[start + 1 : end + 1]


def calm_stretches(lines: Sequence[Line], occurrences: Sequence[Line]) -> list[int]:
    """How many ordinary lines follow each occurrence of an error, up to the next one."""
    stretches = []
    for line in lines:
        if line in occurrences:
            stretches.append(0)
        elif stretches and line.kind in ("progress", "info", "plain"):
            stretches[-1] += 1
    return stretches
