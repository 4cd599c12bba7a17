"""How severe a message is: by what it states, or else by what it says."""

import re
from enum import IntEnum


class Level(IntEnum):
    DEBUG = 1
    INFO = 2
    WARNING = 3
    ERROR = 4
    CRITICAL = 5


_NAMES = {
    Level.DEBUG: "debug dbg debu dbug trace trce trc verbose vrb fine finer finest silly",
    Level.INFO: "info inf information informational notice note log success",
    Level.WARNING: "warning warn wrn",
    Level.ERROR: "error err erro eror severe fail",
    Level.CRITICAL: "critical crit crt fatal fata ftl panic dpanic alert emerg emergency",
}
LEVEL_NAMES = {name.encode(): level for level, names in _NAMES.items() for name in names.split()}
LEVEL_LETTERS = {
    letter.encode(): level
    for level, letters in zip(Level, ("DV", "I", "W", "E", "F"), strict=True)
    for letter in letters
}
SYSLOG_LEVELS = (
    *(Level.CRITICAL,) * 3,
    *(Level.ERROR, Level.WARNING, Level.INFO, Level.INFO, Level.DEBUG),
)

_HEADER_BYTES = 200
_METHODS = (b"GET", b"POST", b"PUT", b"PATCH", b"DELETE", b"HEAD", b"OPTIONS")
_STARTS_A_REQUEST = frozenset({*_METHODS, b"HTTP"})
_LEADS = {name.upper(): level for name, level in LEVEL_NAMES.items() if name != b"log"}
_WORD = re.compile(rb"[A-Za-z_]{3,}")
# glog, logcat, MongoDB and Tornado write one letter.
_LETTER = re.compile(
    rb"(?:[\d ]* )?\[?([VDIWEF])(?:$|\]| (?![a-z]+\b(?!:))|/(?!O)|[0-2]\d{3}(?:\d{4})? )"
)
# `!` stands for the word. What surrounds it tells a level from prose, a path or a name.
_SHOUTED = re.compile(rb"(?:^|[\s\[(<|:.,;\"=-])!(?:$|[\s\])>|:,;\"\[/])")
_FENCED = re.compile(
    rb"""[\[<|\t:]\ ?!\ *[\]>|\t]
    | -\ !\ -
    | (?:^|[:\]]\ |PHP\ )!(?::|\ {2}|\t)
    | (?i:level|lvl|severity)"?[=:]\ ?"?!
    | \b(?:kern|user|daemon|auth|authpriv|cron|mail|syslog|local\d)\.!\ """,
    re.VERBOSE,
)
_LEADS_UNFENCED = frozenset({b"debug", b"info", b"notice", b"warn", b"warning"})
_PROSE = re.compile(rb"(?<!\S)[A-Za-z][a-z]+ (?:[a-z]+ ){3}")
# Each alternative starts with a plain letter or sign, which lets `re` skip ahead.
_STATUS = re.compile(
    b"".join(rb"%b\ /\S*+\ ([1-5]\d\d)\b |" % method for method in _METHODS)
    + rb"""\ HTTP/[\d.]+"\ ([1-5]\d\d)\b
    | /-?\d+/-?\d+/\+?\d+\ ([1-5]\d\d)\  # HAProxy's timers
    | \|\ ([1-5]\d\d)\ \|\ +[\d.]+\S*s\ \|  # Gin""",
    re.VERBOSE,
)

_TROUBLE = {
    Level.CRITICAL: ("fatal", "panic", "out of memory", "segfault", "segmentation fault"),
    Level.ERROR: (
        *("error", "exception", "traceback", "failed", "failure", "crashed", "core dumped"),
        *("dumped core", "refused", "denied", "timed out", "unreachable", "cannot", "can't"),
        *("could not", "couldn't", "unable to", "no space left", "too many open files"),
        *("already in use", "read-only file system", "killed process", "code=killed", "oom-kill"),
        *("abnormally", "not expected", "terminated by sig(?:segv|abrt|bus|kill)"),
        *("blocked for more than", "not responding", "错误", "失败", "异常"),
    ),
    Level.WARNING: ("warning", "deprecated", "警告"),
}
_TROUBLE_PATTERNS = [
    (level, re.compile(rf"(?:{'|'.join(words)})(?![a-z_])".encode()))
    for level, words in _TROUBLE.items()
]
_HARMLESS = re.compile(
    rb"""\b(?:no|0|zero|without|non|not)[ -](?:error|fail|exception|warning|fatal)\w*
    | (?:error|failed|failure|exception)(?:[ _]count)?"?\ ?[=:]\ ?
      (?:0(?![\w.])|null|<?nil|none|false|""|success)
    | (?<!\d)[/_-](?:error|exception|failed|failure|panic|fatal)\b(?![:'])
    | error[./-][a-z]""",
    re.VERBOSE,
)

_IS = r'\\?"?[=:] ?\\?"?'
_NUMBERED = ("level", "severity", "priority")
# What a level needs in the raw text, other than a word. The first row is for errors.
_SIGNS = (
    (
        r"/\S* 5\d\d\b",
        r"\| 5\d\d \|",
        rf"status(?:_?code)?{_IS}5\d\d\b",
        *(rf"{key}{_IS}(?:[0-3]|[5-9]\d|[4-9]\d\d)\b" for key in _NUMBERED),
        *(r"(?-i: [EF] )", r'(?-i:[\["=][EF][ \]"])', r'(?-i:(?:^|[\n "])[EF][ /0-2])'),
        r"(?:^|\n)<\d",
    ),
    (r"\b4\d\d\b", *(f"{key}{_IS}[34]" for key in _NUMBERED), r"(?-i:\bW(?:\b|\d))"),
)


def stated_level(text: bytes) -> Level | None:
    """The level that `text` gives itself in its header, or through an HTTP status."""
    first, space, _ = text.partition(b" ")
    if space and first in _LEADS:
        return _LEADS[first]
    if letter := _LETTER.match(text):
        return LEVEL_LETTERS[letter[1]]
    for word in _WORD.finditer(text, 0, _HEADER_BYTES):
        level = LEVEL_NAMES.get(word[0].lower())
        if level and _is_a_level(word[0], text, word.start()):
            return level
        if word[0] in _STARTS_A_REQUEST:
            break  # What follows is the client's to choose.
    status = _STATUS.search(text, 0, 10_000)
    return status_level(int(status[status.lastindex or 0])) if status else None


def status_level(status: int) -> Level:
    return Level.ERROR if 500 <= status < 600 else Level.WARNING if status >= 400 else Level.INFO


def inferred_level(text: bytes) -> Level:
    text = text[:10_000].lower()
    for level, pattern in _TROUBLE_PATTERNS:
        if pattern.search(text) and pattern.search(_HARMLESS.sub(b" ", text)):
            return level
    return Level.INFO


def cues(least: Level) -> list[str]:
    """Patterns of which every record at `least` or worse holds one, ignoring case."""
    if least < Level.WARNING:
        return []
    names = [name.decode() for name, level in LEVEL_NAMES.items() if level >= least]
    trouble = [word for level, words in _TROUBLE.items() if level >= least for word in words]
    signs = [*_SIGNS[0], *(_SIGNS[1] if least == Level.WARNING else ())]
    return [*trouble, *(rf"\b{name}\b" for name in names if name not in trouble), *signs]


def _is_a_level(word: bytes, text: bytes, start: int) -> bool:
    end = start + len(word)
    if _PROSE.search(text, 0, start) and text[start - 1 : start] not in b'="':
        return False
    around = text[max(start - 12, 0) : start] + b"!" + text[end : end + 12]
    if word.isupper() and word != b"LOG" and _SHOUTED.search(around):
        return True
    if start == 0 and word.lower() in _LEADS_UNFENCED and around.startswith(b"! "):
        return True
    if word == b"LOG":
        return around.partition(b"!")[2].startswith(b":")
    return _FENCED.search(around) is not None
