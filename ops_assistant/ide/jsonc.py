"""Changes one value in JSON with comments, and leaves every other character as it was."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ops_common.regexes import run_of

_IN_QUOTES = run_of(r'[^"\\]++|\\.')
_STRING = f'"(?:{_IN_QUOTES}|)"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?(?:\*/|\Z)|\A\ufeff)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])", re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)


def loads(text: str) -> Any:
    return json.loads(_plain(text))


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set the value under `keys`, adding the objects on the way that are missing."""
    plain = _plain(text)
    start, end = _skip(plain, 0), len(plain)
    for depth, key in enumerate(keys, start=1):
        if (span := dict(_members(plain, start)).get(key)) is None:
            for inner in reversed(keys[depth:]):
                value = {inner: value}
            return _insert(text, start, f"{json.dumps(key)}: {_dump(text, value, depth)}", depth)
        start, end = span
    return text[:start] + _dump(text, value, len(keys)) + text[end:]


def prepend(text: str, key: str, item: object) -> str:
    """Add to the list under the top-level `key`."""
    plain = _plain(text)
    if (span := dict(_members(plain, _skip(plain, 0))).get(key)) is None:
        return put(text, [key], [item])
    return _insert(text, span[0], _dump(text, item, 2), 2)


def _plain(text: str) -> str:
    """Strict JSON in which each value stands where it does in `text`."""
    for noise in (_COMMENT, _TRAILING_COMMA):
        text = noise.sub(lambda it: re.sub(".", " ", it[0]) if it[1] else it[0], text)
    return text


def _skip(plain: str, position: int) -> int:
    gap = _GAP.match(plain, position)
    assert gap
    return gap.end()


def _members(plain: str, opening: int) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each key of the object that opens there, with where its value starts and ends."""
    decoder, end = json.JSONDecoder(), opening + 1
    while plain[start := _skip(plain, end)] != "}":
        key, end = decoder.raw_decode(plain, start)
        _, end = decoder.raw_decode(plain, start := _skip(plain, end))
        yield key, (start, end)


def _insert(text: str, opening: int, entry: str, depth: int) -> str:
    """Put `entry` first, where it disturbs neither a last comma nor a comment after one."""
    plain, inside = _plain(text), opening + 1
    if plain[_skip(plain, inside)] not in "}]":
        entry += ","
    elif text[inside] in "}]":
        entry += _new_line(text, depth - 1)
    return text[:inside] + _new_line(text, depth) + entry + text[inside:]


def _dump(text: str, value: object, depth: int) -> str:
    written = json.dumps(value, indent=_indent(text), ensure_ascii=False)
    return written.replace("\n", _new_line(text, depth))


def _new_line(text: str, depth: int) -> str:
    return ("\r\n" if "\r\n" in text else "\n") + _indent(text) * depth


def _indent(text: str) -> str:
    return first[0] if (first := _INDENT.search(text)) else "  "
