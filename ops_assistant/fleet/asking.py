"""One read on several hosts, reported as it goes and then as one result."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from pydantic_core import to_json

from ops_assistant.agent.tools import Invocation, Question, Reply, data_in
from ops_assistant.fleet.calling import Failure, Reason
from ops_assistant.fleet.hosts import Host
from ops_assistant.fleet.merging import merge, within_budget
from ops_assistant.fleet.merging.fields import without_host
from ops_assistant.fleet.merging.outliers import outliers
from ops_assistant.fleet.survey import Survey
from ops_common.results import Gap
from ops_common.text import clip
from ops_common.words import count, listing

REPORT_SECONDS = 0.5
REPORT_LULL_SECONDS = 0.2
LONGEST_DELAY_SECONDS = 2
MAX_GROUPS = 8
MAX_NAMES = 100
MAX_CLOCKS = 20
DETAIL_CHARACTERS = 300


@dataclass(frozen=True)
class Unanswered:
    reason: Reason
    detail: str
    """As the first of the hosts put it."""
    host_count: int
    hosts: list[str]

    def __str__(self) -> str:
        return f"{listing(self.hosts, total=self.host_count)} ({self.reason}): {self.detail}"


@dataclass(frozen=True)
class Asking:
    invocation: Invocation
    hosts: Sequence[Host]
    row_limit: int | None = None
    beside: str | None = None

    async def run(self, wait_seconds: float) -> Reply:
        if len(self.hosts) == 1:
            (host,) = self.hosts
            reply = await host.read(self.invocation, self.beside, qualified=True)
            return self._as_one({host: reply})
        # A step and a notice for each host would bury the answer.
        quiet = Invocation(self.invocation.caller, self.invocation.name, self.invocation.arguments)
        survey = Survey(self.hosts, lambda host: host.read(quiet, self.beside, qualified=True))
        reporter = asyncio.create_task(self._report(survey))
        try:
            return self._as_one(await survey.run(wait_seconds))
        finally:
            reporter.cancel()

    async def _report(self, survey: Survey[Reply]) -> None:
        reported = 0
        while True:
            await asyncio.sleep(REPORT_SECONDS)
            # While answers pour in, merging them would only delay the end.
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    survey.lull.lasting(REPORT_LULL_SECONDS), LONGEST_DELAY_SECONDS
                )
            if len(answers := survey.answers) > reported:
                reported, so_far = len(answers), self._as_one(answers)
                awaited = listing([host.name for host in survey.awaited], shown=3)
                message = f"Heard from {reported} of {len(self.hosts)} hosts; waiting for {awaited}"
                partial = so_far.output if so_far.ok else None
                self.invocation.on_progress(reported, len(self.hosts), message, partial)

    def _as_one(self, answers: Mapping[Host, Reply]) -> Reply:
        results = {host.name: data_in(reply) for host, reply in answers.items() if reply.ok}
        absent, only = unanswered(answers), self.hosts[0].name if len(self.hosts) == 1 else None
        offsets = sorted(answers, key=lambda host: -abs(host.clock_offset_seconds))[:MAX_CLOCKS]
        clocks = {it.name: it.clock_offset_seconds for it in offsets if it.clock_offset_seconds}
        if not results:
            lines = [answers[self.hosts[0]].output] if only else list(map(str, absent))
            lead = [] if only else [f"None of {len(self.hosts)} hosts had an answer."]
            notes = (clock_note(*clock) for clock in clocks.items())
            return Reply("\n".join([*lead, *lines, *notes]), ok=False, host=only)
        overview = {
            "asked": len(self.hosts),
            "answered": len(results),
            "unanswered": absent,
            "outliers": outliers(results),
            "clock_offset_seconds": clocks,
        }
        merged = merge(results, self.invocation.arguments.get("sort_by"))
        elsewhere = sum(group.host_count for group in absent if group.reason == "missing")
        if unheard := len(self.hosts) - len(results) - elsewhere:
            _mark_incomplete(merged, unheard)
        if not only and merged.get("next_cursor"):
            merged |= {"next_cursor": None, "truncated": True}  # Pages belong to one host.
        merged.pop("fleet", None)
        fitted = within_budget({"fleet": overview} | merged, None if only else self.row_limit)
        source = next(iter(results)) if len(results) == 1 else None
        return Reply(to_json(fitted).decode(), ok=True, structured=True, host=source)


def unanswered(answers: Mapping[Host, Reply | Question]) -> list[Unanswered]:
    """The failures among `answers`. Hosts that failed alike are one group."""
    failures = {host.name: it for host, it in answers.items() if isinstance(it, Failure)}
    wordings = {name: without_host(failure.output, name) for name, failure in failures.items()}
    too_varied = len(set(wordings.values())) > MAX_GROUPS
    groups: dict[tuple[Reason, str], list[str]] = defaultdict(list)
    for name, failure in failures.items():
        groups[failure.reason, "" if too_varied else wordings[name]].append(name)
    shown = MAX_NAMES // max(len(groups), 1)
    found = (
        Unanswered(
            reason, clip(failures[names[0]].output, DETAIL_CHARACTERS), len(names), names[:shown]
        )
        for (reason, _), names in groups.items()
    )
    return sorted(found, key=lambda group: get_args(Reason).index(group.reason))


def clock_note(host: str, seconds: int) -> str:
    side = "ahead of" if seconds > 0 else "behind"
    return f"The clock of {host} is {abs(seconds):,} s {side} the hub's, and so are its times."


def _mark_incomplete(merged: dict[str, Any], unheard: int) -> None:
    if isinstance(coverage := merged.get("coverage"), dict):
        detail = f"{count(unheard, 'host')} gave no answer."
        gap = Gap(what="hosts", reason="partial", detail=detail).model_dump()
        coverage["gaps"] = [gap, *coverage.get("gaps", [])]
    if "total_is_exact" in merged:
        merged["total_is_exact"] = False
