"""Makes text from users, programs and logs safe to show."""

import re

from ops_common.clues.lines import with_short_traces
from ops_common.redaction import mask
from ops_common.text import clip, printable

MAX_LINES = 30
MAX_LINE_CHARACTERS = 500
MAX_LINES_BYTES = 6_000

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def phrase(text: str, characters: int) -> str:
    """One short, masked line."""
    return clip(unbroken(mask(text)), characters)


def unbroken(text: str) -> str:
    """One line, with no character that cannot be seen."""
    if not text.isprintable():
        text = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(text.split())


def last_lines(output: str) -> list[str]:
    """The masked end of a program's output."""
    kept: list[str] = []
    room = MAX_LINES_BYTES
    lines = filter(str.strip, mask(_COLOUR.sub("", output)).splitlines())
    for line in reversed(list(with_short_traces(lines))):
        shown = clip(printable(line.rstrip()), MAX_LINE_CHARACTERS)
        room -= len(shown.encode())
        if room < 0 or len(kept) == MAX_LINES:
            break
        kept.append(shown)
    return kept[::-1]
