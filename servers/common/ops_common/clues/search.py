"""Picks out of a service's output the lines that explain its trouble."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from ops_common.clues import culprits
from ops_common.clues.decisive import decisive_line, is_complaint
from ops_common.clues.lines import (
    Line,
    calm_stretches,
    classify,
    is_managers,
    last_trouble,
    with_short_traces,
)
from ops_common.clues.signatures import SIGNATURES, signatures_in
from ops_common.clues.signatures.base import Signature

LINE_CHARACTERS = 500
# A program that printed this many ordinary lines after an error did not die of it.
OUTLIVED_AFTER_LINES = 6
REPEATS = 3

_EXCEPTION = re.compile(r"\w(?:Error|Exception): ")
_ABOUT_A_CLIENT = re.compile(r"(?i)\bclient|\bpeer\b|\bfrom \d+\.\d|broken pipe|preauth|\bkex_")
_POSITION = re.compile(r"\bline \d|\.[a-z]+:\d")
_AT_A_FILE = re.compile(r"(?i)\b(?:open|load|read|writ|sav|replay|recover)ing\b")


class Clue(NamedTuple):
    signature: Signature
    line: Line
    culprit: str | None
    times: int


class Search:
    def __init__(
        self,
        service: str,
        lines: Sequence[str],
        settings_files: Sequence[str] = (),
        ports: Sequence[int] = (),
    ) -> None:
        """Its settings files and ports stand in where an error names none."""
        own = (text for text in lines if not is_managers(service, text))
        texts = [text[:LINE_CHARACTERS] for text in with_short_traces(own)]
        self._matches = {text: signatures_in(text) for text in set(texts)}
        self.lines = [classify(text, known_error=bool(self._matches[text])) for text in texts]
        self._hints = [*settings_files, *(f"port {port}" for port in ports)]

    def decisive_line(self) -> Line | None:
        last = [line for line in self.lines if line.kind != "trace"][-OUTLIVED_AFTER_LINES:]
        # What came before a sign of progress was survived.
        passed = (n for n, it in enumerate(last) if it.kind == "progress" and not is_complaint(it))
        lines = [*self._last_words(), *last[max(passed, default=0) :]]
        return decisive_line([line for line in lines if line.kind != "trace"])

    def why_it_ended(self) -> Clue | None:
        block = self._last_words()
        complaints = [line for line in block if line.is_trouble]
        for signature, lines in self._known(block):
            # One warning, on the way to some other error, was survived.
            if len(lines) > 1 or lines[-1].kind == "error" or lines[-1] == complaints[-1]:
                return self._clue(signature, lines, block)
        return None

    def what_keeps_failing(self, unwell: bool) -> Iterator[Clue]:
        """The errors that the program has not got past, the most telling first."""
        for signature, lines in self._known(self.lines, any_level=unwell):
            if signature.fatal_only and not unwell:
                continue
            insistent = len(lines) >= REPEATS or lines[-1].kind == "error"
            upto = len(self.lines) - self.lines[::-1].index(lines[-1])
            moved_on = any(line.kind == "progress" for line in self.lines[upto:])
            slack = 3 if unwell and not moved_on else 0
            if (unwell or insistent) and self._goes_on(lines, slack):
                yield self._clue(signature, lines, last_trouble(self.lines[:upto]))

    def also_keeps_failing(self, unwell: bool) -> Clue | None:
        """A second error that repeats, about something else."""
        clues = self.what_keeps_failing(unwell)
        first = next(clues, None)
        others = (
            it for it in clues if first and first.signature not in self._matches[it.line.text]
        )
        return next((it for it in others if it.culprit and it.times >= REPEATS), None)

    def second_fault(self) -> Clue | None:
        """Other trouble among its last words."""
        if (first := self.why_it_ended()) is None:
            return None
        block = [it for it in self._last_words() if first.signature not in self._matches[it.text]]
        for signature, lines in self._known(block):
            culprit = signature.find_culprit(lines[-1].text)
            if culprit and culprit != first.culprit:
                return Clue(signature, lines[-1], culprit, len(lines))
        return None

    def repeated_error(self) -> list[Line]:
        """The occurrences of an error that goes on, though no signature knows it."""
        errors = [
            line
            for line in self.lines
            if line.kind == "error" and (line.has_level or _EXCEPTION.search(line.text))
            if not _ABOUT_A_CLIENT.search(line.text)
        ]
        for shape, times in Counter(map(_shape, errors)).most_common(1):
            lines = [line for line in errors if _shape(line) == shape]
            if times >= REPEATS and self._goes_on(lines, slack=0):
                return lines
        return []

    def _last_words(self) -> Sequence[Line]:
        block = last_trouble(self.lines)
        if not block:
            # With no complaint at all, a known error counts whatever level it was logged at.
            known = (line for line in self.lines[-3:] if self._matches[line.text])
            return [replace(line, kind="error") for line in known if line.kind == "info"]
        # A program that exits on an error often logs a few lines about shutting down.
        calm = calm_stretches(self.lines, block[-1:])[-1]
        # Or it goes on explaining the error, in lines with no level and no sign of progress.
        explains = all(line.kind in ("plain", "trace") for line in self.lines[-calm:])
        outlived = calm >= OUTLIVED_AFTER_LINES * (2 if explains else 1)
        return [] if outlived and block[-1].kind != "trace" else block

    def _known(
        self, among: Sequence[Line], *, any_level: bool = False
    ) -> Iterator[tuple[Signature, list[Line]]]:
        """With `any_level`, an error that repeats counts at level INFO too, as retries log it."""
        context = "\n".join(line.text for line in among if line.kind in ("error", "trace"))
        for signature in SIGNATURES:
            lines = [it for it in among if signature in self._matches[it.text]]
            if not (any_level and sum(it.kind == "info" for it in lines) >= REPEATS):
                lines = [it for it in lines if it.is_trouble]
            if lines and re.search(signature.context, context):
                yield signature, lines

    def _goes_on(self, occurrences: list[Line], slack: int) -> bool:
        """Whether the calm since the last occurrence is no longer than that between them."""
        *between, since = calm_stretches(self.lines, occurrences)
        return since <= max(between, default=0) + slack

    def _clue(self, signature: Signature, lines: list[Line], block: Sequence[Line]) -> Clue:
        find = signature.find_culprit
        if find is culprits.path:
            # The paths in a stack trace or a command are the program's own.
            places = [it.text for it in reversed(block) if it.is_trouble]
            places += self._file_in_hand(lines[-1])
        else:
            places = [it.text for it in (*reversed(block), *reversed(self.lines))]
            # Its settings name its own port, which says nothing about a server it calls.
            places += self._hints if find in (culprits.port, culprits.settings_file) else []
        # Of several lines about one fault, the one that says where is the one to quote.
        line = max(reversed(lines), key=lambda it: bool(_POSITION.search(it.message)))
        culprit = next(filter(None, map(find, [line.text, *places])), None)
        return Clue(signature, line, culprit, len(lines))

    def _file_in_hand(self, error: Line) -> list[str]:
        """The line just before an error, if it says which file the program turned to."""
        earlier = takewhile(lambda line: line.text != error.text, self.lines)
        before = [line.text for line in earlier if line.kind != "trace"]
        return [text for text in before[-1:] if _AT_A_FILE.search(text)]


def _shape(line: Line) -> str:
    return re.sub(r"\S*\d\S*", "", line.text)
