"""The newest records that hold a keyword."""

import heapq
import math
from typing import NamedTuple

from ops_common.errors import UserError
from ops_logs.keywords import Keyword
from ops_logs.presenting import fitted, format_key, masked, parse_key, show
from ops_logs.records import Key, Record
from ops_logs.results import Matches
from ops_logs.selection import Selection


class _Hit(NamedTuple):
    key: Key
    number: int
    record: Record
    text: str
    focus: int


def search(logs: Selection, keyword: Keyword, lines: int, cursor: str) -> Matches:
    scan = logs.scan
    scan.needle = keyword.needle
    ceiling = parse_key(cursor) if cursor else (math.inf, 0, 0)
    if ceiling is None:
        raise UserError("That is not a cursor. Pass `next_cursor` as it is, or leave it out.")
    scan.until = min(scan.until, ceiling[0] + 1)
    newest: list[_Hit] = []
    total = 0

    def take(records: list[Record]) -> None:
        nonlocal total
        for record in records:
            # A cursor holds microseconds, so keys must compare at that precision.
            key = (round(record.time * 1e6) / 1e6, record.inode, record.position)
            if key >= ceiling:
                continue
            text = masked(record.text)
            if (focus := keyword.find(text)) is None:
                continue
            total += 1
            push = heapq.heappush if total <= lines else heapq.heappushpop
            push(newest, _Hit(key, total, record, text, focus))
        if total > lines:
            scan.floor = newest[0].key

    logs.run(take)
    hits = sorted(newest, reverse=True)
    coverage = logs.coverage()
    result = fitted(
        lambda limit: Matches(
            matches=[show(hit.record, hit.text, limit, hit.focus) for hit in hits],
            total=total,
            total_is_exact=not (scan.stopped_early or scan.timed_out),
            coverage=coverage,
            truncated=scan.timed_out,
        ),
        "matches",
    )
    if not 0 < len(result.matches) < total:
        return result
    next_cursor = format_key(hits[len(result.matches) - 1].key)
    return result.model_copy(update={"truncated": True, "next_cursor": next_cursor})
