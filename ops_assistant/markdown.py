"""Puts untrusted text into Markdown so that it stays text."""

import re

from ops_common.text import one_line, printable

# An underscore inside a word starts no emphasis, and paths and errno names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<]|~(?=~)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+=|-]")


def plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def code(text: str) -> str:
    text = one_line(text)
    fence = "`" * (_longest_backticks(text) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def block(text: str) -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}\n{printable(text.rstrip())}\n{fence}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
