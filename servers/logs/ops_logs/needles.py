"""Finds the few lines that are worth reading, in raw bytes and in linear time."""

import threading
from collections.abc import Sequence
from functools import cache

from ops_logs.levels import Level, cues


class Needle:
    """Patterns, matched without regard to case, of which every wanted record holds one."""

    def __init__(self, patterns: Sequence[str]) -> None:
        import hyperscan

        self.patterns = patterns
        self._database = hyperscan.Database()
        expressions = [pattern.encode() for pattern in patterns]
        self._database.compile(expressions, flags=hyperscan.HS_FLAG_CASELESS)
        self._scratch = hyperscan.Scratch(self._database)
        self._local = threading.local()

    def find(self, data: bytes | memoryview) -> list[int]:
        """Where each hit ends, in order."""
        if not hasattr(self._local, "scratch"):
            self._local.scratch = self._scratch.clone()
        ends: list[int] = []
        self._database.scan(
            data,  # type: ignore[type-var]
            match_event_handler=lambda _id, _start, end, _flags, _context: ends.append(end),
            scratch=self._local.scratch,
        )
        ends.sort()
        return ends


@cache
def level_needle(least: Level) -> Needle | None:
    patterns = cues(least)
    return Needle(patterns) if patterns else None


def literal_pattern(text: str) -> str:
    """A pattern over UTF-8 bytes for `text`. Engines fold only the case of ASCII themselves."""

    def escaped(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="replace"))

    def any_case(character: str) -> str:
        forms = sorted({character, character.lower(), character.upper()})
        if character.isascii() or len(forms) == 1:
            return escaped(character)
        return f"(?:{'|'.join(map(escaped, forms))})"

    return "".join(map(any_case, text))
