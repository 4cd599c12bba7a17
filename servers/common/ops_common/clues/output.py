"""Words what a service's output shows as findings."""

from collections.abc import Sequence

from ops_common.clues import VERBS, Condition, culprits, quoting
from ops_common.clues.decisive import is_complaint
from ops_common.clues.search import Search
from ops_common.results import Finding, Severity


class Output:
    """What a service printed, oldest line first."""

    def __init__(
        self,
        service: str,
        lines: Sequence[str],
        settings_files: Sequence[str] = (),
        ports: Sequence[int] = (),
    ) -> None:
        self._service = service
        self._search = Search(service, lines, settings_files, ports)

    def finding(self, condition: Condition, *, got_going: bool = False) -> Finding | None:
        """The known error behind its trouble. `got_going` is about a run that has ended."""
        if condition == "idle":
            return None
        alive = condition in ("up", "unwell")
        clue = (
            next(self._search.what_keeps_failing(condition == "unwell"), None)
            if alive
            else self._search.why_it_ended()
        )
        if clue is None:
            return self._repeated_error() if alive else None
        signature, line, culprit, times = clue
        reason = signature.reason_with(culprit)
        summary = f"{self._service} {VERBS[condition]} because {reason}"
        severity: Severity = "warning" if condition == "up" else "critical"
        if condition == "up" and times == 1:
            # Daemons shrug off single errors, above all while starting. Other facts may confirm it.
            summary, severity = f"{self._service} last logged, once, that {reason}", "info"
        # A bug that a live process keeps meeting will be there after a restart too.
        wears_off = not signature.fatal_only if alive else got_going and condition == "failed"
        says_more = signature.quote or (culprit is None and "{culprit" in signature.reason)
        return Finding(
            summary=quoting(summary, line.message) if says_more else f"{summary}.",
            severity=severity,
            evidence=[line.text],
            next_step=signature.next_step,
            restart_helps=signature.restart_helps and wears_off,
            service=self._service,
            cause=signature.cause,
            culprit=culprit,
        )

    def last_error(self) -> str | None:
        """The best evidence of why it ended, where no signature matches."""
        line = self._search.decisive_line()
        return line.message if line else None

    def unrecognised(self, condition: Condition, ending: str) -> Finding:
        """Why it ended, where no signature matches. `ending` says how."""
        line = self._search.decisive_line()
        culprit = culprits.anything(line.message) if line and is_complaint(line) else None
        why = f"because of a problem with {culprit}"
        if culprit is None:
            why = f"for an unknown cause: {ending}{', after printing' if line else '.'}"
        summary = f"{self._service} {VERBS[condition]} {why}"
        return Finding(
            summary=quoting(summary, line.message) if line else summary,
            severity="critical",
            evidence=[line.text] if line else [],
            next_step=f"Put right what it reports about {culprit}, then start it."
            if culprit
            else "Read its log. If it logs to a file, add that under logs.sources.",
            restart_helps=False,
            service=self._service,
            cause="reported" if culprit else "unknown",
            culprit=culprit,
        )

    def second_fault(self, condition: Condition) -> Finding | None:
        """Other trouble in its log, which may be next once the first is fixed."""
        if condition in ("up", "unwell"):
            clue = self._search.also_keeps_failing(condition == "unwell")
        else:
            clue = self._search.second_fault()
        if clue is None:
            return None
        return Finding(
            summary=f"{self._service} also logged that {clue.signature.reason_with(clue.culprit)}.",
            severity="warning",
            evidence=[clue.line.text],
            next_step=clue.signature.next_step,
            restart_helps=False,
            service=self._service,
            cause="second_fault",
            culprit=clue.culprit,
        )

    def _repeated_error(self) -> Finding | None:
        if not (lines := self._search.repeated_error()):
            return None
        summary = f"{self._service} runs, but keeps logging an error of unknown cause"
        return Finding(
            summary=quoting(summary, lines[-1].message),
            severity="warning",
            evidence=[f"{len(lines)} of its last {len(self._search.lines)} lines", lines[-1].text],
            next_step="Read the log around that error.",
            restart_helps=False,
            service=self._service,
            cause="logging_errors",
        )
