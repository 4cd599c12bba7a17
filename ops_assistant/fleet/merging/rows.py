"""Joins lists of rows. Rows that say the same become one, and each row names its hosts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ops_assistant.fleet.merging.fields import (
    Data,
    combined,
    concern,
    gravity,
    instant,
    is_number,
    is_process,
    without_host,
)
from ops_common.results import MAX_SUMMARY_CHARACTERS
from ops_common.text import clip
from ops_common.words import count

HOSTS_NAMED = 10

# Rows with all the fields of one of these, and the same values in them, say the same.
_IDENTITIES = (
    ("pattern",),
    ("what", "reason"),
    ("protocol", "port"),
    ("name", "state"),
    ("name", "kind"),
)
_TIMES = ("time", "created_at")
_SIZES = ("count", "percent", "cpu_percent", "size_bytes")


@dataclass
class _Alike:
    position: int
    """The best place that any host gave it."""
    parts: list[tuple[str, Data]] = field(default_factory=list)


def merge_rows(tables: Sequence[tuple[str, list[Data]]], hint: str, *, alone: bool) -> list[Data]:
    """`hint` holds words that may name the field to sort by, as `top_memory` does."""
    if alone:
        ((host, rows),) = tables
        return [_located(row, host, [host]) if _is_finding(row) else row for row in rows]
    groups: dict[object, _Alike] = {}
    for host, rows in tables:
        seen: dict[object, int] = defaultdict(int)
        for position, row in enumerate(rows):
            key = identity(row, host) or (host, position)
            if "count" not in row:  # What one host lists twice stays two rows.
                seen[key] += 1
            group = groups.setdefault((key, seen[key]), _Alike(position))
            group.position = min(group.position, position)
            group.parts.append((host, row))
    merged = [(_as_row(group), group) for group in groups.values()]
    measure = _measure(merged[0][0], hint)
    merged.sort(key=lambda pair: _place(pair[0], pair[1], measure))
    return [row for row, _ in merged]


def identity(row: Data, host: str) -> tuple[str, ...] | None:
    """None for a row that is about something on its own host only, such as a process."""
    if _is_finding(row):
        subject = (str(row.get("cause")), str(row.get("service")), str(row.get("culprit")))
        if row["severity"] == "info" and row.get("cause"):
            return subject
        return (
            *subject,
            str(row["severity"]),
            re.sub(r"\d+", "", without_host(row["summary"], host)),
        )
    for keys in () if is_process(row) else _IDENTITIES:
        if all(key in row for key in keys):
            return tuple(str(row[key]) for key in keys)
    return None


def _is_finding(row: Data) -> bool:
    return "severity" in row and isinstance(row.get("summary"), str)


def _as_row(group: _Alike) -> Data:
    if len(group.parts) == 1:
        ((host, row),) = group.parts
        return _located(row, host, [host]) if identity(row, host) else row | {"host": host}
    host, worst = max(group.parts, key=lambda part: concern(part[1]))
    hosts = list(dict.fromkeys([host, *(name for name, _ in group.parts)]))
    return _located(worst | combined(group.parts), host, hosts)


def _located(row: Data, host: str, hosts: list[str]) -> Data:
    row = row | {"host": host, "hosts": hosts[:HOSTS_NAMED], "host_count": len(hosts)}
    if _is_finding(row):
        # A summary is often shown by itself, in a chat message or an alert.
        others = hosts[1:]
        named = " and ".join(others) if len(others) < 3 else count(len(others), "more host")
        likewise = f" Likewise on {named}." if others else ""
        summary = (
            row["summary"] if row["summary"].startswith(f"{host} ") else f"{host}: {row['summary']}"
        )
        row["summary"] = clip(summary, max(MAX_SUMMARY_CHARACTERS - len(likewise), 100)) + likewise
    return row


def _measure(row: Data, hint: str) -> str | None:
    figures = [key for key, value in row.items() if is_number(value)]
    words = re.findall(r"[a-z]+", hint)
    hinted = (
        key for word in words for key in row if key.partition("_")[0] == word and key in figures
    )
    return next(hinted, None) or next((key for key in (*_TIMES, *_SIZES) if key in row), None)


def _place(row: Data, group: _Alike, measure: str | None) -> tuple[float, ...]:
    """The newest or the largest first. Otherwise as the hosts ranked them, the rarest first."""
    size = 0.0
    with suppress(KeyError, TypeError, ValueError):
        size = instant(row[measure]) if measure in _TIMES else float(row[measure or ""])
    is_aside = row.get("severity") == "info"
    return is_aside, -size, group.position, -gravity(row), len(group.parts)
