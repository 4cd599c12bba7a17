"""Makes a tool's output smaller. JSON stays JSON and keeps its totals, and every cut is marked."""

from bisect import bisect_left
from collections.abc import Callable

from pydantic_core import from_json, to_json

CHARACTERS_PER_ITEM = 120


def shorten(output: str, limit: int, size: Callable[[str], int]) -> str:
    """As much of `output` as has a `size` of at most `limit`."""
    if size(output) <= limit:
        return output

    def largest(version: Callable[[int], str], bound: int) -> str | None:
        # Doubling first keeps the work in proportion to the limit, however large the output is.
        reach = 1
        while reach < bound and size(version(reach)) <= limit:
            reach *= 2
        too_large = bisect_left(range(reach), True, lo=1, key=lambda n: size(version(n)) > limit)
        return version(too_large - 1) if too_large > 1 else None

    try:
        data = from_json(output)
    except ValueError:
        data = None
    if isinstance(data, dict | list):
        if size(compact := to_json(data).decode()) <= limit:
            return compact
        data = data | {"truncated": True} if isinstance(data, dict) else data
        if pruned := largest(lambda items: to_json(_prune(data, items)).decode(), len(output)):
            return pruned
    return largest(lambda kept: _without_middle(output, kept), len(output)) or "[left out]"


def _prune(value: object, items: int) -> object:
    """Tools put what matters most first, so lists lose their ends."""
    match value:
        case dict():
            return {key: _prune(item, items) for key, item in value.items()}
        case list():
            rest = [f"[{len(value) - items} more left out]"] if len(value) > items else []
            return [_prune(item, items) for item in value[:items]] + rest
        case str():
            return _without_middle(value, (items + 1) * CHARACTERS_PER_ITEM)
        case _:
            return value


def _without_middle(text: str, kept: int) -> str:
    """The end of a traceback or a log matters as much as its start."""
    if len(text) <= kept:
        return text
    head, tail = text[: kept // 2], text[kept // 2 - kept :]
    return f"{head}[{len(text) - kept} characters left out]{tail}"
