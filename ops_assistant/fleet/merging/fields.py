"""How fields of the same name combine, and which of several objects is the worst."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Any, TypeGuard

Data = dict[str, Any]
Parts = Sequence[tuple[str, Data]]
"""Hosts' names, each with that host's object."""

MAX_UNITED = 30
GRAVITY = {"warning": 1, "error": 2, "critical": 3}
_NAME = re.compile(r"[\w.-]*\w")


def is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)


def is_process(row: Data) -> bool:
    """Its name and state say nothing of a process on another host, as a service's do."""
    return "pid" in row and "user" in row


def rows_in(value: object) -> list[Data]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def without_host(text: str, host: str) -> str:
    """For comparing what hosts say of themselves."""
    return _NAME.sub(lambda word: "" if word[0] == host else word[0], text)


def instant(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def gravity(data: Data) -> int:
    return GRAVITY.get(str(data.get("severity") or data.get("level")), 0)


def concern(data: Data) -> tuple[int, bool, float]:
    worst = max(map(gravity, [data, *rows_in(data.get("findings"))]))
    figure = next(filter(is_number, map(data.get, ("percent", "count", "total"))), 0)
    return worst, data.get("healthy") is False, figure


def _tally(tallies: list[dict[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for tally in tallies:
        total.update(tally)
    return dict(total)


def _union(lists: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(lists)))[:MAX_UNITED]


_RULES: dict[str, Callable[[list[Any]], Any]] = {
    **dict.fromkeys(("total", "count"), sum),
    **dict.fromkeys(("total_is_exact", "is_new"), all),
    **dict.fromkeys(("states", "process_states", "tcp_connections"), _tally),
    **dict.fromkeys(("read", "sources"), _union),
    "truncated": any,
    "total_groups": max,
    "next_cursor": max,
    "first_seen": lambda times: min(times, key=instant),
    "last_seen": lambda times: max(times, key=instant),
    "histogram": lambda histograms: [sum(step) for step in zip(*histograms, strict=True)],
}


def combined(parts: Parts) -> Data:
    """The fields that are not simply the worst host's."""
    fields = {}
    for key, rule in _RULES.items():
        if values := [data[key] for _, data in parts if data.get(key) is not None]:
            with suppress(TypeError, ValueError):  # Another tool may mean something else by it.
                fields[key] = rule(values)
    return fields
