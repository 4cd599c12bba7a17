"""Makes text from users, programs and logs safe to show, and numbers easy to read."""

import re

from ops_common.clues.lines import with_short_traces
from ops_common.redaction import mask
from ops_common.results import clip

MAX_LINES = 30
MAX_LINE_CHARACTERS = 500
MAX_LINES_BYTES = 6_000

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def printable(text: str) -> str:
    """Line breaks and control, bidirectional and invisible characters become spaces."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def one_line(text: str, characters: int) -> str:
    return clip(mask(" ".join(printable(text).split())), characters)


def last_lines(output: str) -> list[str]:
    """The masked end of a program's output."""
    kept: list[str] = []
    room = MAX_LINES_BYTES
    lines = filter(str.strip, mask(_COLOUR.sub("", output)).splitlines())
    for line in reversed(list(with_short_traces(lines))):
        shown = printable(clip(line.rstrip(), MAX_LINE_CHARACTERS))
        room -= len(shown.encode())
        if room < 0 or len(kept) == MAX_LINES:
            break
        kept.append(shown)
    return kept[::-1]


def duration(seconds: float) -> str:
    """Such as `45 s`, `12 min` or `3 d 4 h`."""
    minutes, hours, days = (int(seconds // unit) for unit in (60, 3600, 86_400))
    if days:
        return f"{days} d {hours % 24} h"
    if hours:
        return f"{hours} h {minutes % 60} min"
    return f"{minutes} min" if minutes else f"{seconds:.0f} s"
