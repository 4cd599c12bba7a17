"""Figures as people say them."""

from collections.abc import Sequence

from pydantic import ByteSize


def size(byte_count: float) -> str:
    return ByteSize(byte_count).human_readable(separator=" ")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return count(round(seconds / length), unit)
    return count(round(seconds), "second")


def listing(names: Sequence[str], shown: int = 10, total: int = 0) -> str:
    """The first few of `names`, which may themselves be only the first of `total`."""
    hidden = max(total, len(names)) - len(names[:shown])
    return ", ".join(names[:shown]) + (f" and {hidden:,} more" if hidden else "")
