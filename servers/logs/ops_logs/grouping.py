"""Counts records by pattern."""

import math
import re
import time
from array import array
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

from ops_common.errors import UserError
from ops_common.results import Gap
from ops_common.text import clip
from ops_logs.levels import Level
from ops_logs.logfile import END
from ops_logs.needles import level_needle
from ops_logs.patterns import cluster, gist, signature
from ops_logs.presenting import Ref, fitted, level_name, masked, moment, shorten
from ops_logs.records import Record
from ops_logs.results import Group, Groups
from ops_logs.selection import Selection

BUCKETS = 12
_MOST_KINDS = 5_000
_MOST_SHOWN = 100
_CLOCK_SKEW_SECONDS = 600


@dataclass(slots=True)
class _Kind:
    """Records of one source and level whose messages have the same words."""

    message: bytes
    sample: Record
    times: "array[float]" = field(default_factory=lambda: array("d"))
    seen_before: bool = False


@dataclass
class _Cluster:
    pattern: str
    kinds: list[_Kind]
    is_new: bool | None

    def __post_init__(self) -> None:
        self.count = sum(len(kind.times) for kind in self.kinds)
        self.level = max(kind.sample.severity for kind in self.kinds)
        self.sample = max((kind.sample for kind in self.kinds), key=lambda record: record.key)


class _Tally:
    def __init__(self) -> None:
        self.kinds: dict[tuple[object, ...], _Kind] = {}
        self._distinct: Counter[tuple[Level | None, bool]] = Counter()
        self.overflowed = False
        self._looking_back = False

    def take(self, records: list[Record]) -> None:
        for record in records:
            kind = self._kind_of(record)
            if record.time >= kind.sample.time:
                kind.sample = record
            kind.times.append(record.time)

    def look_back(self, logs: Selection, since: float, until: float) -> None:
        """Read the preceding window, but only until every kind has been seen there."""
        unseen = {id(kind) for kind in self.kinds.values()}

        def take(records: list[Record]) -> None:
            for kind in map(self._kind_of, records):
                kind.seen_before = True
                unseen.discard(id(kind))
            if not unseen:
                logs.scan.floor = (math.inf, END, END)

        self._looking_back = True
        logs.scan.since, logs.scan.until, logs.scan.late_seconds = since, until, 0
        logs.run(take)

    def _kind_of(self, record: Record) -> _Kind:
        message = gist(record.message)
        key = (record.source, record.level, record.tag, signature(message))
        return self.kinds.get(key) or self._add(key, message, record)

    def _add(self, key: tuple[object, ...], message: bytes, record: Record) -> _Kind:
        # Each level has its own allowance, so that no flood uses up that of a fatal line.
        allowance = (record.level, self._looking_back)
        self._distinct[allowance] += 1
        if self._distinct[allowance] > _MOST_KINDS:
            self.overflowed = True
            message = re.sub(rb"^((?:\S+\s+){4}).+", rb"\g<1>0", message)
            key = (*key[:3], signature(message))
            if self._distinct[allowance] > 2 * _MOST_KINDS and key not in self.kinds:
                key, message = (*key[:2], "…"), b"(other messages)"
        prefix = record.tag + b": " if record.tag else b""
        return self.kinds.setdefault(key, _Kind(prefix + message, record))


def group(logs: Selection, cursor: str) -> Groups:
    scan = logs.scan
    skip = _resume(logs, cursor)
    since, until = scan.since, min(scan.until, time.time())
    scan.needle = level_needle(scan.least)
    scan.by_level = scan.needle is not None
    tally = _Tally()
    logs.run(tally.take)
    complete = not scan.timed_out
    if (bounded := math.isfinite(since)) and complete and tally.kinds:
        tally.look_back(logs, since - (until - since), since - 1e-6)
    if tally.overflowed:
        detail = "There are too many kinds of message, so some are grouped by their first words."
        scan.gaps.append(Gap(what="patterns", reason="partial", detail=detail))

    soon = time.time() + _CLOCK_SKEW_SECONDS
    for source in sorted({k.sample.source for k in tally.kinds.values() if k.sample.time > soon}):
        detail = "Some of its times lie in the future, and count as recent. Check its timezone."
        scan.gaps.append(Gap(what=source, reason="partial", detail=detail))

    clusters = _rank(_clusters(tally, can_tell_new=bounded and not scan.timed_out))
    dated = [k.times for each in clusters for k in each.kinds if k.sample.dated]
    start = since if bounded else min(map(min, dated), default=None)
    end = until if bounded else max(map(max, dated), default=None)
    step = max((end or 0) - (start or 0), 0) / BUCKETS
    page = [_describe(each, start or 0, step or 1) for each in clusters[skip : skip + _MOST_SHOWN]]
    coverage = logs.coverage()
    result = fitted(
        lambda limit: Groups(
            groups=[g.model_copy(update={"sample": shorten(g.sample, limit)}) for g in page],
            total=sum(each.count for each in clusters),
            total_is_exact=complete,
            total_groups=len(clusters),
            since=None if start is None else moment(start),
            until=None if end is None else moment(end),
            bucket_seconds=round(step, 3),
            coverage=coverage,
            truncated=not complete,
        ),
        "groups",
    )
    shown = skip + len(result.groups)
    if shown >= len(clusters):
        return result
    window = f"{since:.6f}_{until:.6f}" if bounded else "_"
    return result.model_copy(update={"truncated": True, "next_cursor": f"{shown}_{window}"})


def _resume(logs: Selection, cursor: str) -> int:
    """How many groups to skip. A later page keeps the first page's window."""
    if not cursor:
        return 0
    parts = re.fullmatch(r"(\d{1,6})_(?:_|(-?\d{1,10}\.\d+)_(\d{1,10}\.\d+))", cursor)
    if parts is None:
        raise UserError("That is not a cursor. Pass `next_cursor` as it is, or leave it out.")
    if parts[2]:
        logs.scan.since, logs.scan.until = float(parts[2]), float(parts[3])
    return int(parts[1])


def _clusters(tally: _Tally, *, can_tell_new: bool) -> list[_Cluster]:
    kinds = list(tally.kinds.values())
    clusters = []
    for pattern, members in cluster([masked(kind.message) for kind in kinds]).items():
        if present := [kinds[index] for index in members if kinds[index].times]:
            is_new: bool | None = False
            if not any(kinds[index].seen_before for index in members):
                is_new = (can_tell_new and present[0].sample.dated) or None
            clusters.append(_Cluster(pattern, present, is_new))
    return clusters


def _rank(clusters: list[_Cluster]) -> list[_Cluster]:
    """The gravest and the most frequent in turn, so that neither crowds out the other."""
    frequent = sorted(clusters, key=lambda each: (-each.count, -each.level, each.pattern))
    grave = sorted(frequent, key=lambda each: (-each.level, not each.is_new))
    in_turn = chain.from_iterable(zip(grave, frequent, strict=True))
    return list({each.pattern: each for each in in_turn}.values())


def _describe(found: _Cluster, start: float, step: float) -> Group:
    dated = [kind.times for kind in found.kinds if kind.sample.dated]
    histogram = [0] * BUCKETS
    for bucket, count in Counter((t - start) // step for t in chain(*dated)).items():
        histogram[min(max(int(bucket), 0), BUCKETS - 1)] += count
    sources: Counter[str] = Counter()
    for kind in found.kinds:
        sources[kind.sample.source] += len(kind.times)
    sample = masked(found.sample.text)
    return Group(
        pattern=clip(found.pattern, 400),
        count=found.count,
        level=level_name(found.level),
        first_seen=moment(min(map(min, dated))) if dated else None,
        last_seen=moment(max(map(max, dated))) if dated else None,
        is_new=found.is_new,
        histogram=histogram,
        source=found.sample.source,
        sources=[name for name, _ in sources.most_common(10)],
        sample=sample,
        ref=str(Ref.to(found.sample, sample)),
    )
