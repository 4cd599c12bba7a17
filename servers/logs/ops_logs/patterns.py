"""Finds the statement that wrote a message: its fixed words, with `<*>` for what varies.

First, whatever looks like a value is blanked. Then messages that differ in one place are merged,
if the words in that place behave like values.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from ops_logs import traces
from ops_logs.levels import LEVEL_NAMES

ANY = "<*>"

_LONGEST_GIST = 2_000
_REQUEST = re.compile(rb'"([A-Z]+ [^ ]{1,2000}) HTTP/[\d.]+" (\d{3}) ')
_SEPARATORS = b"\t\"'()[]{}<>,;:=|"
# Joiners become letters, so that `req-a1` is one word, which is dropped as a whole.
_TO_WORDS = bytes.maketrans(_SEPARATORS + b"-_./@$*!?#+&%\\", b" " * len(_SEPARATORS) + b"Q" * 14)

_TOKEN = re.compile(
    r"""[a-z][a-z0-9+]{1,9}://[^\s"'<>]+  # a URL
    | /[\w/.%~-]*+\?[^\s"'<>]+  # a path with a query
    | \[masked\] | ^HTTP\ \d{3}
    | [\w$@%+/\\~*#&-]++(?:(?:\.++[\w$@%+/\\~*#&-]++)+(?::\d{2,5}\b)?)?
    | [^\x00-\x7f]+ | \s+ | .""",
    re.VERBOSE | re.ASCII,
)
_DAYS_AND_MONTHS = "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_VALUE = re.compile(
    rf"""(?!HTTP\ )\D*\d.*
    | (?:[a-z+]+://|[~.]*/|\\|[^/]*/[^/]*/|[^/]*\.[^/]*/).+ | /
    | [^@]+@.+
    | (?:[a-z-]+\.)+(?:com|net|org|edu|gov|io|local|internal|arpa|[a-z][a-z])
    | (?:[a-f]{{2}}){{3,}}
    | {_DAYS_AND_MONTHS}""",
    re.VERBOSE,
)
_UNIT = re.compile(r"(?:[KMGT]i?)?B|[kmg]b|[mnu]?s|secs?|min")
_GLUE = re.compile(r"[\s:,.<>/@#+-]")
_HEADER_FIELD = re.compile(
    r"[\s:|,-]*(?:\[(?:[^\]]*\d[^\]]*|main *|MainThread)\]+|\[[^\]]*\](?= +\w+\.\w+\.)"
    r"|[\d#.:,TZ+/-]*\d[:Z]?(?!\S)"
    r"|\[?(?:\w+:(?=[a-z]+\]))?(?P<level>[A-Za-z]+)(?: *\]|:|(?<=[A-Z])\b(?=\s\S)))"
)
_NAMES_A_THING = frozenset(
    {"user", "username", "account", "host", "hostname", "login", "customer", "tenant"}
)
_SAYS_WHAT_HAPPENED = re.compile(r"[a-z]+(?:ed|ing)|[A-Z].*|.*[a-z][A-Z].*|true|false|.*_.*")
_FEW, _MANY = 3, 8

Template = tuple[str, ...]


def gist(message: bytes) -> bytes:
    """The part of a message that decides its pattern."""
    if request := _REQUEST.match(message):
        # The status is the one number that matters, and the client's name does not.
        return b"HTTP %b for %b" % (request[2], request[1])
    return traces.headline(message)[:_LONGEST_GIST]


def signature(message: bytes) -> Hashable:
    """Cheap, and the same only for messages with the same words apart from their numbers."""
    if message.startswith(b"HTTP "):
        return message[:8], signature(message[8:])
    if message.isascii():
        return tuple(filter(bytes.isalpha, message.translate(_TO_WORDS).split()))
    return message.translate(None, b"0123456789")


def cluster(messages: Sequence[str]) -> dict[str, list[int]]:
    """Each pattern, with the indexes of its messages."""
    members: dict[Template, list[int]] = defaultdict(list)
    for index, message in enumerate(messages):
        members[_template(message)].append(index)
    while merges := _merges(list(members)):
        for template, merged in merges.items():
            members[merged] += members.pop(template)
    # The same words make one pattern, even where a value is missing or is set off differently.
    spellings: dict[Template, str] = {}
    patterns: dict[str, list[int]] = defaultdict(list)
    for template in sorted(members, key=lambda template: (-len(members[template]), template)):
        words = tuple(filter(_is_word, template))
        patterns[spellings.setdefault(words, "".join(template))] += members[template]
    return patterns


def _is_word(token: str) -> bool:
    return token[0].isalpha() or (token != ANY and token[-1].isalpha()) or not token.isascii()


def _template(message: str) -> Template:
    tokens: list[str] = []
    for token in _TOKEN.findall(_without_header(message).strip()):
        if _VALUE.fullmatch(token) or (_UNIT.fullmatch(token) and ANY in tokens[-2:]):
            token = ANY
        tokens.append(" " if token.isspace() else token)
    return _collapse(tokens)


def _without_header(message: str) -> str:
    """Drops the level, and the process and thread around it."""
    start, has_level = 0, False
    while (field := _HEADER_FIELD.match(message, start)) and (
        field["level"] is None or field["level"].lower().encode() in LEVEL_NAMES
    ):
        start, has_level = field.end(), has_level or bool(field["level"])
    return (has_level and message[start:].lstrip(" :|-")) or message


def _collapse(tokens: Sequence[str]) -> Template:
    """A run of values is one value, so that an address, a date or a list has one shape."""
    kept: list[str] = []
    glued_to: int | None = None
    for token in tokens:
        if token == ANY and glued_to is not None:
            del kept[glued_to:]
            continue
        kept.append(token)
        if token == ANY:
            glued_to = len(kept)
        elif not _GLUE.fullmatch(token):
            glued_to = None
    return tuple(kept)


def _merges(templates: list[Template]) -> dict[Template, Template]:
    """For each template that has a value in place of a word, the template with `<*>` there."""
    alike: dict[tuple[int, int], list[Template]] = defaultdict(list)
    for template in templates:
        hashes = [hash((place, token)) for place, token in enumerate(template)]
        whole = sum(hashes)
        for place, token in enumerate(template):
            if token == ANY or _is_word(token):
                alike[place, whole - hashes[place]].append(template)
    merges: dict[Template, Template] = {}
    for (place, _), family in sorted(alike.items(), key=lambda item: -len(item[1])):
        family = [template for template in family if template not in merges]
        if len(family) > 1 and _varies(family, place):
            merged = _collapse((*family[0][:place], ANY, *family[0][place + 1 :]))
            merges.update((template, merged) for template in family if template != merged)
    return merges


def _varies(family: list[Template], place: int) -> bool:
    model = family[0]
    words = [template[place] for template in family if template[place] != ANY]
    fixed = [token for at, token in enumerate(model) if at != place and _is_word(token)]
    before = [token for token in model[:place] if _is_word(token)]
    if not fixed or model[place].startswith("HTTP "):
        return False
    if len(words) >= _MANY:
        return len(fixed) > 1 or bool(before)
    if len(fixed) < 2 or not before:
        return False
    if before[-1].lower() in _NAMES_A_THING and model[place - 1] != "=":
        return not any(word.endswith(("ed", "ing")) for word in words)
    if any(map(_SAYS_WHAT_HAPPENED.fullmatch, words)):
        return False
    # A field with few values is a state, and each state is worth a pattern of its own.
    return len(words) < len(family) or len(words) >= _FEW + (model[place - 1] == "=")
