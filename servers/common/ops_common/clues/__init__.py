"""Reads a service's own output for the cause of its trouble.

The service server applies this to the manager's log, and the hub to configured log files. Log text
decides only which explanation is given; it is never an instruction.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Literal, NamedTuple

from ops_common.clues import culprits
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
from ops_common.results import MAX_SUMMARY_CHARACTERS, Finding, Severity, clip

LINE_CHARACTERS = 500
# A program that printed this many ordinary lines after an error did not die of it.
OUTLIVED_AFTER_LINES = 6
REPEATS = 3
# A running service that has logged nothing for this long is not judged by its last words.
STALE_AFTER = timedelta(minutes=10)

Condition = Literal["up", "unwell", "failed", "looping", "idle"]
"""How a service stands, its log aside. `unwell` is alive, but fails its probe or is still starting.
`looping` crashes again after each start. `idle` was stopped, or has finished its work."""

VERBS = {
    "up": "runs, but has errors",
    "unwell": "is not working",
    "failed": "failed",
    "looping": "keeps crashing",
}

_EXCEPTION = re.compile(r"\w(?:Error|Exception): ")
_ABOUT_A_CLIENT = re.compile(r"(?i)\bclient|\bpeer\b|\bfrom \d+\.\d|broken pipe|preauth|\bkex_")
_POSITION = re.compile(r"\bline \d|\.[a-z]+:\d")
_SLOT = re.compile(r"\{culprit\|([^}]*)\}")


class Clue(NamedTuple):
    signature: Signature
    line: Line
    culprit: str | None
    times: int


class Output:
    """What a service printed, oldest line first."""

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
        self._lines = [classify(text, known_error=bool(self._matches[text])) for text in texts]
        self._service = service
        self._hints = [*settings_files, *(f"port {port}" for port in ports)]

    def finding(self, condition: Condition) -> Finding | None:
        if condition == "idle":
            return None
        alive = condition in ("up", "unwell")
        clue = self._what_keeps_failing(condition == "unwell") if alive else self._why_it_ended()
        if clue is None:
            return self._repeated_error() if alive else None
        signature, line, culprit, times = clue
        reason = _SLOT.sub(lambda slot: culprit or slot[1], signature.reason)
        summary = f"{self._service} {VERBS[condition]} because {reason}"
        severity: Severity = "warning" if condition == "up" else "critical"
        if condition == "up" and times == 1:
            # Daemons shrug off single errors, above all while starting. Other facts may confirm it.
            summary, severity = f"{self._service} last logged, once, that {reason}", "info"
        says_more = signature.quote or (culprit is None and _SLOT.search(signature.reason))
        return Finding(
            summary=quoting(summary, line.message) if says_more else f"{summary}.",
            severity=severity,
            evidence=[line.text],
            next_step=signature.next_step,
            restart_helps=signature.restart_helps and condition != "looping",
            service=self._service,
            cause=signature.cause,
            culprit=culprit,
        )

    def last_error(self) -> str | None:
        """The best evidence of why it ended, where no signature matches."""
        errors = [line for line in self._last_words() if line.kind == "error"]
        others = (line for line in reversed(self._lines) if line.kind != "trace")
        return errors[-1].message if errors else next((line.message for line in others), None)

    def _why_it_ended(self) -> Clue | None:
        block = self._last_words()
        complaints = [line for line in block if line.is_trouble]
        for signature, lines in self._known(block):
            # One warning, on the way to some other error, was survived.
            if len(lines) > 1 or lines[-1].kind == "error" or lines[-1] == complaints[-1]:
                return self._clue(signature, lines, block)
        return None

    def _what_keeps_failing(self, unwell: bool) -> Clue | None:
        """An error that the program has not got past."""
        for signature, lines in self._known(self._lines, any_level=unwell):
            if signature.fatal_only and not unwell:
                continue
            insistent = len(lines) >= REPEATS or lines[-1].kind == "error"
            upto = len(self._lines) - self._lines[::-1].index(lines[-1])
            moved_on = any(line.kind == "progress" for line in self._lines[upto:])
            slack = 3 if unwell and not moved_on else 0
            if (unwell or insistent) and self._goes_on(lines, slack):
                return self._clue(signature, lines, last_trouble(self._lines[:upto]))
        return None

    def _repeated_error(self) -> Finding | None:
        errors = [
            line
            for line in self._lines
            if line.kind == "error" and (line.has_level or _EXCEPTION.search(line.text))
            if not _ABOUT_A_CLIENT.search(line.text)
        ]
        for shape, times in Counter(map(_shape, errors)).most_common(1):
            lines = [line for line in errors if _shape(line) == shape]
            if times >= REPEATS and self._goes_on(lines, slack=0):
                summary = f"{self._service} runs, but keeps logging an error of unknown cause"
                return Finding(
                    summary=quoting(summary, lines[-1].message),
                    severity="warning",
                    evidence=[f"{times} of its last {len(self._lines)} lines", lines[-1].text],
                    next_step="Read the log around that error.",
                    restart_helps=False,
                    service=self._service,
                    cause="logging_errors",
                )
        return None

    def _last_words(self) -> Sequence[Line]:
        block = last_trouble(self._lines)
        if not block:
            # With no complaint at all, a known error counts whatever level it was logged at.
            known = (line for line in self._lines[-3:] if self._matches[line.text])
            return [replace(line, kind="error") for line in known if line.kind == "info"]
        # A program that exits on an error often logs a few lines about shutting down.
        outlived = calm_stretches(self._lines, block[-1:])[-1] >= OUTLIVED_AFTER_LINES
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
        *between, since = calm_stretches(self._lines, occurrences)
        return since <= max(between, default=0) + slack

    def _clue(self, signature: Signature, lines: list[Line], block: Sequence[Line]) -> Clue:
        find = signature.find_culprit
        if find is culprits.path:
            # The paths in a stack trace or a command are the program's own.
            places = [it.text for it in reversed(block) if it.is_trouble]
        else:
            places = [it.text for it in (*reversed(block), *reversed(self._lines))]
            # Its settings name its own port, which says nothing about a server it calls.
            places += self._hints if find in (culprits.port, culprits.settings_file) else []
        # Of several lines about one fault, the one that says where is the one to quote.
        line = max(reversed(lines), key=lambda it: bool(_POSITION.search(it.message)))
        culprit = next(filter(None, map(find, [line.text, *places])), None)
        return Clue(signature, line, culprit, len(lines))


def quoting(sentence: str, message: str) -> str:
    """`sentence`, ending in as much of `message` as a summary has room for."""
    room = MAX_SUMMARY_CHARACTERS - len(sentence) - len(': "".')
    return f'{sentence}: "{clip(message.strip(), room)}".' if room > 20 else f"{sentence}."


def _shape(line: Line) -> str:
    return re.sub(r"\S*\d\S*", "", line.text)
