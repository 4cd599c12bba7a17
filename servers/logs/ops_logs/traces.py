"""What stack traces and other continuation lines look like."""

import re

_OPENER = r"Traceback \(most recent call last\)"
_CRASH = (
    r"panic: |fatal error: |Exception in thread |Unhandled exception|Segmentation fault"
    r"|thread '[^']*' (?:\(\d+\) )?panicked|terminate called "
)
_FRAME = r"""(?:\s+|#011)(?:at |File "|from \S+:\d|\.\.\. \d+ |/\S+:\d)|Caused by: |#\d+ """
_INDENTED = r"\t|  |#011|\s*$"
_EXCEPTION = (
    r"(?:[\w$]+\.)*(?:\w*(?:Error|Exception)|KeyboardInterrupt|SystemExit)(?: \[\w+\])?(?::|$)"
    r"|(?:[a-z_]\w*\.)+[A-Z]\w+(?:: |$)"
)
_CHAIN = r"During handling of the above|The above exception was"
_GO = r"goroutine \d+ \[|created by |\[signal SIG|[\w/-]++\.[\w./*()\[\]-]{1,300}\([^()]{0,300}\)$"
_OTHER = r"[Ss]tack ?(?:back)?trace:|[})\]]+,?$"

# Any line that may belong to the one before it. journalctl is given this pattern too.
CONTINUATION_PATTERN = "|".join((_INDENTED, _FRAME, _OPENER, _EXCEPTION, _CHAIN, _GO, _OTHER))

CONTINUATION = re.compile(CONTINUATION_PATTERN.encode())
OPENER = re.compile(_OPENER.encode())
CRASH = re.compile(_CRASH.encode())
FRAME = re.compile(f"{_FRAME}|{_OPENER}|goroutine \\d+ \\[".encode())
INDENTED = re.compile(_INDENTED.encode())
EXCEPTION = re.compile(_EXCEPTION.encode())
CHAIN = re.compile(_CHAIN.encode())
# PostgreSQL and PHP give the further lines of a record a time of their own.
_ADDENDUM = re.compile(
    rb"(?:[^ ]*+ ){0,4}?(?=[A-Z])"
    rb"(?:(?:DETAIL|HINT|STATEMENT|CONTEXT|QUERY):  |PHP (?:Stack trace| +\d+\. ))"
)
_CAUSE = re.compile(rf"^(?:Caused by: )?((?:{_EXCEPTION}).*)".encode(), re.MULTILINE)
_LINE_OR_FRAMES = re.compile(rb"((\t+|  +)at .*(?:\n\2at .*){0,49}|.*)\n")
_INDENTED_LINES = re.compile(rb"(?:(?:\t|  ).*\n){0,2000}")


def split_lines(text: bytes) -> list[bytes]:
    """The lines of `text`, which ends with one. A run of frames is read as one, for speed."""
    return [line for line, _ in _LINE_OR_FRAMES.findall(text)]


def past_indented(text: bytes, start: int) -> int:
    """Where the indented lines from `start` on end, or the first 2,000 of them."""
    found = _INDENTED_LINES.match(text, start)
    return found.end() if found else start


def is_addendum(line: bytes, start: int = 0) -> bool:
    return _ADDENDUM.match(line, start) is not None


def headline(message: bytes) -> bytes:
    """The first line, and the last exception of its trace: what tells one failure from another."""
    first, _, rest = message.partition(b"\n")
    if not rest:
        return first
    causes: list[bytes] = _CAUSE.findall(rest)
    if causes:
        return causes[-1] if OPENER.match(first) else first + b" | " + causes[-1]
    second = rest.partition(b"\n")[0]
    # Some loggers put only a class name on the first line.
    return first + b" " + second.strip() if first.count(b" ") < 2 else first
