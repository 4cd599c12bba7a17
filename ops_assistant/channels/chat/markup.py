"""Turns Markdown into chat messages that fit, ping nobody and link to nothing."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import accumulate
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from rich.cells import cell_len, set_cell_size

from ops_common.text import printable

FENCE = "```"
# Deeper nesting would lose text in the parser, or overflow the stack.
MAX_DEPTH = 40
INVISIBLE = "\N{ZERO WIDTH SPACE}"

_PARSER = MarkdownIt("js-default")
_MENTION_OR_FENCE = re.compile(r"(?<![^\W_])@(?=\w)|`(?=`)")
# Chat apps also link a bare `example.com/path`, but `/etc/app.d/x` and `api.log` are files.
_DOMAIN = re.compile(
    r"(?:(?<=//)|(?<![a-z0-9/.-])(?=www\.|[a-z0-9.-]{1,253}+(?::\d{1,5})?(?:/\S|[?#]\w)))"
    r"(?:[a-z0-9-]{1,63}+\.){1,30}[a-z]{2}",
    re.IGNORECASE,
)
_UNFINISHED_ESCAPE = re.compile(r"(?:&[a-z]{0,3}|(?<!\\)\\)$")


@dataclass(frozen=True)
class Dialect:
    bold: str
    escape_text: Callable[[str], str]
    escape_code: Callable[[str], str]
    max_bytes: int


def _entities(text: str) -> str:
    return escape(text, quote=False)


def _backslashes(text: str) -> str:
    return re.sub(r"[\\`*_~<>\[\]#|&$]", r"\\\g<0>", text)


# Platforms count characters in different ways, and none counts more than the bytes.
SLACK = Dialect("*", _entities, _entities, max_bytes=3_000)
MATTERMOST = Dialect("**", _backslashes, str, max_bytes=16_000)


def render(markdown: str, dialect: Dialect) -> str:
    tokens, writer = _PARSER.parse(markdown), _Writer(dialect)
    steps = (each.nesting for token in tokens for each in token.children or [token])
    if max(accumulate(steps), default=0) > MAX_DEPTH:
        return writer.code_block(markdown)
    return "\n\n".join(writer.blocks(Node(tokens).children))


def split(text: str, max_bytes: int) -> list[str]:
    """Rendered `text` in parts, cut between lines. A code block that is cut is opened again."""
    room = max_bytes - 2 * len(f"{FENCE}\n")
    parts: list[list[str]] = [[]]
    used, in_code = 0, False
    for line in (piece for whole in text.split("\n") for piece in _pieces(whole, room - 1)):
        size = len(line.encode()) + 1
        if used + size > room and not (in_code and line == FENCE):
            if in_code and parts[-1][-1] == FENCE:
                parts[-1].pop()
            elif in_code:
                parts[-1].append(FENCE)
            parts.append([FENCE] if in_code else [])
            used = 0
        parts[-1].append(line)
        used += size
        in_code ^= line == FENCE
    return [part for lines in parts if (part := "\n".join(lines).strip())] or ["…"]


def _pieces(line: str, max_bytes: int) -> Iterator[str]:
    start = 0
    while True:
        piece = line[start : start + max_bytes].encode()[:max_bytes].decode(errors="ignore")
        if start + len(piece) == len(line):
            yield piece
            return
        piece = _UNFINISHED_ESCAPE.sub("", piece[: piece.rfind(" ") + 1] or piece)
        yield piece
        start += len(piece)


def _defanged(text: str) -> str:
    # A link's preview is fetched with no click, and would carry off whatever the address holds.
    text = _DOMAIN.sub(lambda found: found[0].replace(".", "[.]"), printable(text))
    return _MENTION_OR_FENCE.sub(rf"\g<0>{INVISIBLE}", text.replace("://", "[:]//"))


def _plain(node: Node) -> str:
    """The words under `node`, with each link's address after its label."""
    if not node.children:
        return "\n" if node.type.endswith("break") else node.content
    words = "".join(map(_plain, node.children))
    address = node.attrs.get("href") or node.attrs.get("src") or words
    return words if address == words else f"{words} ({address})"


@dataclass(frozen=True)
class _Writer:
    dialect: Dialect

    def blocks(self, nodes: Iterable[Node]) -> Iterator[str]:
        for node in nodes:
            match node.type:
                case "paragraph":
                    yield self._inline(node)
                case "heading":
                    yield f"{self.dialect.bold}{self._text(_plain(node))}{self.dialect.bold}"
                case "fence" | "code_block":
                    yield self.code_block(node.content.rstrip("\n"))
                case "table":
                    yield self.code_block(_aligned(node))
                case "bullet_list" | "ordered_list":
                    yield "\n".join(map(self._item, node.children))
                case _:
                    yield from self.blocks(node.children)

    def _item(self, item: Node) -> str:
        marker = f"{item.info}." if item.info else "•"
        first, *others = list(self.blocks(item.children)) or [""]
        # A fence works only at the start of a line.
        rest = (block if FENCE in block else indent(block, "   ") for block in others)
        return "\n".join([marker + ("\n" if FENCE in first else " ") + first, *rest])

    def _inline(self, node: Node) -> str:
        if node.type == "code_inline" and "`" not in node.content:
            return f"`{self.dialect.escape_code(_defanged(node.content))}`"
        if node.type in ("link", "image") or not node.children:
            return self._text(_plain(node))
        mark = {"strong": self.dialect.bold, "em": "_"}.get(node.type, "")
        return f"{mark}{''.join(map(self._inline, node.children))}{mark}"

    def _text(self, text: str) -> str:
        return self.dialect.escape_text(_defanged(text))

    def code_block(self, text: str) -> str:
        return f"{FENCE}\n{self.dialect.escape_code(_defanged(text))}\n{FENCE}"


def _aligned(table: Node) -> str:
    rows = [list(map(_plain, row.children)) for part in table.children for row in part.children]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows)
