"""Makes hosts' log groups comparable: each host found its own patterns over its own period."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from ops_assistant.fleet.merging.fields import Data, Parts, instant, rows_in

WILDCARD = "<*>"
_TOKEN = re.compile(r"<\*>|[\w.-]*\w|.", re.DOTALL)

Words = tuple[str, ...]


def aligned(parts: Parts) -> Parts:
    if len(parts) > 1 and any("groups" in data for _, data in parts):
        for align in (_with_shared_patterns, _on_one_time_axis):
            with suppress(KeyError, TypeError, ValueError, AttributeError):  # Not log groups.
                parts = align(parts)
    return parts


def _with_shared_patterns(parts: Parts) -> Parts:
    """A host that saw only `user ann left` cannot know that others saw `user <*> left`."""

    def words_of(group: Data, host: str) -> Words:
        return tuple(
            WILDCARD if word == host else word for word in _TOKEN.findall(group["pattern"])
        )

    general = _generalised({words_of(it, host) for host, data in parts for it in data["groups"]})

    def reworded(data: Data, host: str) -> Data:
        groups = [it | {"pattern": "".join(general[words_of(it, host)])} for it in data["groups"]]
        return data | {"groups": groups}

    return [(host, reworded(data, host)) for host, data in parts]


def _generalised(patterns: set[Words]) -> dict[Words, Words]:
    """Each pattern's most general form among `patterns`, of those that are mostly words."""
    gaps_by_length: dict[int, set[frozenset[int]]] = defaultdict(set)
    for words in patterns:
        gaps = frozenset(place for place, word in enumerate(words) if word == WILDCARD)
        if 0 < len(gaps) < sum(word[-1].isalnum() for word in words):
            gaps_by_length[len(words)].add(gaps)

    def forms(words: Words) -> Iterable[Words]:
        yield words
        for gaps in gaps_by_length[len(words)]:
            form = tuple(WILDCARD if place in gaps else word for place, word in enumerate(words))
            if form in patterns:
                yield form

    return {it: max(forms(it), key=lambda form: (form.count(WILDCARD), form)) for it in patterns}


def _on_one_time_axis(parts: Parts) -> Parts:
    dated = [data for _, data in parts if data["since"] and data["groups"]]
    since = min((data["since"] for data in dated), key=instant)
    until = max((data["until"] for data in dated), key=instant)
    steps = len(dated[0]["groups"][0]["histogram"])
    step_seconds = (instant(until) - instant(since)) / steps or 1

    def moved(data: Data) -> Data:
        start = instant(data["since"] or since) - instant(since)
        middles = (start + (step + 0.5) * data["bucket_seconds"] for step in range(steps))
        places = [min(max(int(middle / step_seconds), 0), steps - 1) for middle in middles]
        groups = []
        for group in rows_in(data["groups"]):
            histogram = [0] * steps
            for place, records in zip(places, group["histogram"], strict=True):
                histogram[place] += records
            groups.append(group | {"histogram": histogram})
        axis = {"since": since, "until": until, "bucket_seconds": round(step_seconds, 3)}
        return data | axis | {"groups": groups}

    return [(host, moved(data)) for host, data in parts]
