"""Joins hosts' results into one of the same shape.

Tools are discovered, so the rules go by shapes and field names, never by tool. Nothing is
averaged: counts are added, and every other figure is that of the worst host, which `host` names.
"""

from bisect import bisect_right
from collections.abc import Mapping
from statistics import median
from typing import Any

from pydantic_core import to_json

from ops_assistant.fleet.merging.fields import Data, Parts, combined, concern, is_number, rows_in
from ops_assistant.fleet.merging.logs import aligned
from ops_assistant.fleet.merging.rows import merge_rows
from ops_common.results import MAX_RESULT_BYTES

HOSTS_RANKED = 10


def merge(results: Mapping[str, Data], sort_by: object = None) -> Data:
    """`sort_by` is the argument of that name, where the call had one."""
    host, merged = _merge_objects(aligned(list(results.items())), str(sort_by or ""))
    if is_number(merged.get("total_groups")):
        merged["total_groups"] = max(merged["total_groups"], len(rows_in(merged.get("groups"))))
    return merged | {"host": host}


def within_budget(data: Data, row_limit: int | None = None) -> Data:
    """`data` with as many leading items of each list as fit, and at most `row_limit` rows."""
    if row_limit and (long := [key for key in data if len(rows_in(data[key])) > row_limit]):
        data = data | {key: data[key][:row_limit] for key in long} | {"truncated": True}
    if len(to_json(data)) <= MAX_RESULT_BYTES:
        return data

    def keeping(items: int) -> Data:
        kept: Data = _cut(data, items)
        return kept | {"fleet": data["fleet"], "truncated": True}

    # No item is shorter than a host's name and its punctuation.
    counts = range(MAX_RESULT_BYTES // 10)
    fitting = bisect_right(counts, MAX_RESULT_BYTES, key=lambda n: len(to_json(keeping(n))))
    return keeping(max(fitting - 1, 0))


def _cut(value: Any, items: int) -> Any:
    if isinstance(value, dict):
        return {key: _cut(inner, items) for key, inner in value.items()}
    return (
        value[:items] if isinstance(value, list) and not all(map(is_number, value[:1])) else value
    )


def _merge_objects(parts: Parts, sort_by: str) -> tuple[str, Data]:
    host, worst = max(parts, key=lambda part: concern(part[1]))
    merged = worst | combined(parts)
    for key in dict.fromkeys(key for _, data in parts for key in data):
        values = [(name, data[key]) for name, data in parts if data.get(key)]
        if tables := [(name, rows) for name, value in values if (rows := rows_in(value))]:
            merged[key] = merge_rows(tables, f"{sort_by} {key}", alone=len(parts) == 1)
        elif values and all(_is_section(value) for _, value in values):
            source, merged[key] = _merge_objects(values, sort_by)
            if "coverage" in merged[key]:
                merged[key]["host"] = source
    percents = {name: data["percent"] for name, data in parts if is_number(data.get("percent"))}
    if len(percents) > 1:
        highest = sorted(percents, key=lambda name: -percents[name])[:HOSTS_RANKED]
        merged["percent_by_host"] = {name: percents[name] for name in highest}
        merged["median_percent"] = round(median(percents.values()), 1)
    return host, merged


def _is_section(value: object) -> bool:
    """A result within a result, or a bundle of lists. Other objects belong to their host."""
    return isinstance(value, dict) and (
        "coverage" in value or all(isinstance(inner, list) for inner in value.values())
    )
