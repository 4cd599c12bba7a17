"""Turns records into what a caller sees: masked, short enough, and with a way back to them."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self, cast

from ops_common.errors import UserError
from ops_common.redaction import mask
from ops_common.results import MAX_RESULT_BYTES, R, fit
from ops_common.text import clip
from ops_logs.levels import Level
from ops_logs.records import Key, Record
from ops_logs.results import LevelName, LogRecord

# Long texts are shortened step by step before any item is dropped.
_TEXT_LIMITS = (6000, 2000, 800, 400)
_ROOM_FOR_CURSOR = 100
_KEY = r"([0-9a-f]{1,15})-([0-9a-f]{1,16})-([0-9a-f]{1,15})"


@dataclass(frozen=True)
class Ref:
    """Names a record by source and inode, so that it outlives a rename and reaches no path."""

    source: str
    key: Key
    check: str

    @classmethod
    def parse(cls, ref: str) -> Self:
        parts = re.fullmatch(r"(.+)@(.+)-([0-9a-f]{4})", ref, re.DOTALL)
        key = parts and parse_key(parts[2])
        if not (parts and key):
            raise UserError("That is not a ref. Pass the `ref` of a match or a group as it is.")
        return cls(parts[1], key, parts[3])

    @classmethod
    def to(cls, record: Record, masked: str) -> Self:
        first_line = masked[:200].partition("\n")[0]
        return cls(record.source, record.key, f"{zlib.crc32(first_line.encode()) & 0xFFFF:04x}")

    def __str__(self) -> str:
        return f"{self.source}@{format_key(self.key)}-{self.check}"


def format_key(key: Key) -> str:
    return f"{max(round(key[0] * 1e6), 0):x}-{key[1]:x}-{key[2]:x}"


def parse_key(text: str) -> Key | None:
    parts = re.fullmatch(_KEY, text)
    return (int(parts[1], 16) / 1e6, int(parts[2], 16), int(parts[3], 16)) if parts else None


def masked(text: bytes) -> str:
    return mask(text.decode(errors="replace"))


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def level_name(level: Level) -> LevelName:
    return cast(LevelName, level.name.lower())


def show(record: Record, text: str, limit: int, focus: int = 0) -> LogRecord:
    """`text` is the record's, masked."""
    return LogRecord(
        time=moment(record.time) if record.dated else None,
        level=level_name(record.severity),
        source=record.source,
        text=shorten(text, limit, focus),
        ref=str(Ref.to(record, text)),
    )


def shorten(text: str, limit: int, focus: int = 0) -> str:
    """Keeps the start, and either the end, where a trace has its cause, or what is at `focus`."""
    if len(text) <= limit:
        return text
    half = limit // 2
    if half - 40 < focus < len(text) - half:
        return f"{text[:half]}…{clip(text[focus - half // 4 :], half - 1)}"
    return f"{text[:half]}…{text[1 - half :]}"


def fitted(build: Callable[[int], R], field: str) -> R:
    """The result that `build` makes with the longest texts that fit."""
    budget = MAX_RESULT_BYTES - _ROOM_FOR_CURSOR
    for limit in _TEXT_LIMITS:
        result = build(limit)
        if len(result.model_dump_json().encode()) <= budget:
            break
    return fit(result, field, budget)
