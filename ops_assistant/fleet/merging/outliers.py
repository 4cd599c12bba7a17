"""Finds the hosts that differ from their peers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from ops_assistant.fleet.merging.fields import Data, gravity, is_number, is_process, rows_in
from ops_common.text import clip

MAX_HOSTS = 5
MAX_DIFFERENCES = 3
TEXT_CHARACTERS = 120
PERCENT_POINTS = 25
COUNT_FACTOR = 5
COUNT_MARGIN = 10

PRESENT, ABSENT = "present", "absent"
# How much a difference in a field of this name says. Other text counts 1.
_WEIGHTS = {"cause": 4, "state": 3, "percent": 3, "count": 2, "total": 2, "": 2}
_IGNORED = ("coverage", "truncated", "total_is_exact", "next_cursor", "host", "findings")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT")

Fact = tuple[str, str]
"""The path to an object, and a field in it. No field means that the row is there at all."""


@dataclass(frozen=True)
class Difference:
    what: str
    value: Any
    usual: Any


def outliers(results: Mapping[str, Data]) -> list[Data]:
    """Only where two hosts in three agree, so that there is something to differ from."""
    values: dict[Fact, dict[str, Any]] = defaultdict(dict)
    for host, data in results.items():
        for fact, value in _facts(data, ""):
            values[fact][host] = value
    complete = [host for host, data in results.items() if not data.get("truncated")]
    found: dict[str, list[tuple[int, Difference]]] = defaultdict(list)
    for (path, key), by_host in values.items():
        odd, usual = _odd_values(key, by_host) if key else _odd_presence(by_host, complete)
        if 3 * len(odd) <= len(by_host if key else results):
            for host, value in odd.items():
                what = f"{path}.{key}".strip(".")
                found[host].append(
                    (_WEIGHTS.get(key, 1), Difference(what, _short(value), _short(usual)))
                )
    weightiest = {
        host: sorted(differences, key=lambda it: -it[0])[:MAX_DIFFERENCES]
        for host, differences in found.items()
    }
    ranked = sorted(weightiest, key=lambda host: [-weight for weight, _ in weightiest[host]] + [0])
    return [
        {"host": host, "differences": [difference for _, difference in weightiest[host]]}
        for host in ranked[:MAX_HOSTS]
    ]


def _facts(data: Data, path: str) -> Iterator[tuple[Fact, Any]]:
    if not path and "findings" in data:
        trouble = (row for row in rows_in(data["findings"]) if gravity(row))
        yield ("", "cause"), next((str(row.get("cause") or "unknown") for row in trouble), "none")
    for key, value in data.items():
        inner = f"{path}.{key}"
        if key in _IGNORED:
            continue
        if isinstance(value, dict):
            yield from _facts(value, inner)
        elif isinstance(value, list):
            yield from (fact for row in rows_in(value) for fact in _row_facts(row, inner))
        elif _is_comparable(key, value):
            yield (path, key), value


def _row_facts(row: Data, path: str) -> Iterator[tuple[Fact, Any]]:
    name = next(filter(None, map(row.get, ("pattern", "mount", "port", "name"))), None)
    if name and not is_process(row):
        path = f"{path}[{clip(str(name), TEXT_CHARACTERS)}]"
        yield (path, ""), PRESENT
        for key in ("state", "count", "percent", "inode_percent", "read_only"):
            if _is_comparable(key, row.get(key)):
                yield (path, key), row[key]


def _is_comparable(key: str, value: object) -> bool:
    if is_number(value):
        return key.endswith("percent") or key in ("count", "total")
    return isinstance(value, bool) or (isinstance(value, str) and not _TIME.match(value))


def _odd_values(key: str, by_host: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    if not all(map(is_number, by_host.values())):
        ((usual, _),) = Counter(by_host.values()).most_common(1)
        return {host: value for host, value in by_host.items() if value != usual}, usual
    usual = median(by_host.values())

    def is_far(value: float) -> bool:
        if key.endswith("percent"):
            return bool(value - usual >= PERCENT_POINTS)
        return bool(max(value, usual) >= COUNT_FACTOR * min(value, usual) + COUNT_MARGIN)

    return {host: value for host, value in by_host.items() if is_far(value)}, round(usual, 1)


def _odd_presence(holders: dict[str, Any], complete: list[str]) -> tuple[dict[str, Any], str]:
    """A host whose list was cut short may have a row that it did not send."""
    if 2 * len(holders) < len(complete):
        return holders, ABSENT
    return {host: ABSENT for host in complete if host not in holders}, PRESENT


def _short(value: object) -> object:
    return clip(value, TEXT_CHARACTERS) if isinstance(value, str) else value
