"""What a caller searches for. It is only ever matched against masked text."""

import json
import re
from importlib import import_module
from typing import Any

from ops_common.errors import UserError
from ops_common.redaction import MASK
from ops_logs.needles import Needle, literal_pattern

# A search that could match the word inside MASK would confirm a guess: `hunter2|masked`.
_HOLE = "\0"
_LONGEST_CLUE = 64
_MOST_CLUES = 64


class Keyword:
    def __init__(self, keyword: str, *, regex: bool) -> None:
        if not keyword.strip():
            raise UserError("The keyword is blank. Give a word or a phrase to search for.")
        self._regex = _compile(keyword.replace(re.escape(MASK), _HOLE)) if regex else None
        literals = _required_literals(keyword) if regex else [keyword.replace(MASK, _HOLE)]
        spellings = {form for text in literals for form in _spellings(text)}
        self._spellings = sorted(spelling.lower() for spelling in spellings)
        clues = {max(re.split("[\0\n\ufffd]", text), key=len) for text in spellings}
        patterns = [literal_pattern(clue[:_LONGEST_CLUE]) for clue in sorted(clues)]
        self.needle = Needle(patterns) if patterns and all(patterns) else None

    def find(self, masked: str) -> int | None:
        """About where the keyword is in `masked`."""
        text = masked.replace(MASK, _HOLE)
        if self._regex:
            found = self._regex.search(text)
            return found.start() if found else None
        text = text.lower()
        return next((at for form in self._spellings if (at := text.find(form)) >= 0), None)


def _spellings(text: str) -> tuple[str, ...]:
    """JSON escapes quotes. Python's also escapes all but ASCII, and Go's escapes markup."""
    plain = json.dumps(text, ensure_ascii=False)[1:-1]
    by_go = re.sub("[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", plain)
    return text, plain, by_go, json.dumps(text)[1:-1]


def _compile(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    try:
        return re2.compile(f"(?im){pattern}", options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?im)", "")
        raise UserError(
            f"The regular expression is not valid: {reason}. Use RE2 syntax, which has no "
            "look-around or back-references, or leave out `regex` to search for the text as it is."
        ) from None


def _required_literals(pattern: str) -> list[str]:
    """Texts of which each match holds one. Empty where there is no telling."""
    if re.search(r"\[[:\[]|--|&&|~~|\|\||\{,", pattern):
        return []  # Python reads these in another way than RE2.
    try:
        tree = import_module("re._parser").parse(pattern.replace(re.escape(MASK), _HOLE))
    except (re.error, RecursionError, OverflowError):
        return []
    return _literals_of(tree)


def _literals_of(sequence: Any) -> list[str]:
    choices: list[list[str]] = []
    run = ""
    for operation, argument in sequence:
        if operation.name == "LITERAL":
            run += chr(argument)
            continue
        choices.append([run])
        run = ""
        if operation.name == "SUBPATTERN" or (operation.name.endswith("_REPEAT") and argument[0]):
            choices.append(_literals_of(argument[-1]))
        elif operation.name == "BRANCH":
            branches = [_literals_of(branch) or [""] for branch in argument[1]]
            choices.append([literal for branch in branches for literal in branch])
    usable = [each for each in (*choices, [run]) if 0 < len(each) <= _MOST_CLUES and all(each)]
    return max(usable, key=lambda literals: min(map(len, literals)), default=[])
