"""Carries out a confirmed rolling restart, and says what became of every host."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pydantic import Field

from ops_assistant.agent.tools import Invocation, Question, Reply, data_in
from ops_assistant.fleet.calling import Failure
from ops_assistant.fleet.hosts import Host
from ops_assistant.fleet.rolling.steps import ROLLING, Step, retract, withdraw
from ops_common.questions import is_yes
from ops_common.results import Model, Result, fit
from ops_common.words import count

FOLLOW_SECONDS = 1
SUCCEEDED = ("restarted", "reloaded")
UNFINISHED = ("pending_approval", "in_progress")


class HostOutcome(Model):
    host: str
    outcome: str
    """As a single restart's, or `unknown` where contact was lost. `declined` means untouched."""
    message: str
    operation_id: str | None = None
    old_pid: int | None = None
    new_pid: int | None = None
    last_log_lines: list[str] = Field(default_factory=list, exclude=True)


class RollResult(Result):
    outcome: str
    message: str
    done: list[str]
    failed: list[str]
    """Touched, or possibly so, and not known to be healthy."""
    untouched: list[str]
    operations: list[HostOutcome]
    """Failures first."""
    last_log_lines: list[str]


class Roll:
    def __init__(self, invocation: Invocation, hosts: Mapping[str, Host]) -> None:
        assert invocation.answer
        self._invocation = invocation
        self._asked, self._answered = invocation.answer
        self._names = [name for name, _ in self._asked.private[ROLLING]]
        request = Invocation(invocation.caller, invocation.name, invocation.arguments)
        self._waiting = {
            name: Step(hosts[name], request, private)
            for name, private in self._asked.private[ROLLING]
            if name in hosts
        }
        self._approvals: dict[str, Step] = {}
        """Steps whose yes has opened, or is about to open, a request for a second approver."""
        self._outcomes: dict[str, HostOutcome] = {}

    async def run(self) -> Reply:
        expired = self._asked.expires_at and self._asked.expires_at <= datetime.now(UTC)
        try:
            if is_yes(self._answered) and not expired:
                await self._roll()
        except BaseException:
            try:
                await self._close_questions()
            finally:
                self._invocation.on_notice(self._result("The rolling restart was stopped.").message)
            raise
        await self._close_questions()
        verdict = "had expired; ask again" if expired else "was declined"
        result = self._result("" if self._outcomes else f"The rolling restart {verdict}.")
        return Reply(fit(result, "operations").model_dump_json(), ok=True, structured=True)

    async def _close_questions(self) -> None:
        approvals = map(self._retract, self._approvals.values())
        await asyncio.gather(withdraw(self._waiting.values()), *approvals)

    async def _retract(self, step: Step) -> None:
        name = step.host.name
        if await retract(step.host, step.request.caller, step.about.get("operation_id", "")):
            self._note(name, "declined", f"The request for approval on {name} was withdrawn.")

    async def _roll(self) -> None:
        size = self._asked.private["batch_size"]
        for start in range(0, len(self._names), size):
            batch = self._names[start : start + size]
            self._tell(f"Now {', '.join(batch)}; {start} of {len(self._names)} hosts are done.")
            await asyncio.gather(*map(self._take_turn, batch))
            if any(self._outcomes[name].outcome not in SUCCEEDED for name in batch):
                return

    async def _take_turn(self, name: str) -> None:
        if (step := self._waiting.pop(name, None)) is None:
            self._note(name, "declined", f"{name} has left the fleet.")
            return
        self._note(name, "in_progress", f"{name} was under way, and its host sees that through.")
        reply, operation = await self._agree(step)
        if operation and operation["state"] == "expired":
            self._approvals.pop(name, None)
            if (renewed := await self._renewed(step)) is None:
                return
            step = renewed
            reply, operation = await self._agree(step)
        while operation and operation["state"] != "asked" and operation["outcome"] in UNFINISHED:
            if operation["message"] != self._outcomes[name].message:
                self._note(name, "in_progress", operation["message"])
                self._tell(operation["message"])
            await asyncio.sleep(FOLLOW_SECONDS)
            operation = await step.look_up()
        if operation:
            self._approvals.pop(name, None)
        self._conclude(name, reply, operation)

    async def _agree(self, step: Step) -> tuple[Reply | Question, dict[str, Any] | None]:
        """The yes is sent once. Without a clear result, the host's record says what it did."""
        if step.about.get("second_approver"):
            self._approvals[step.host.name] = step
        reply = await step.answer(yes=True)
        if isinstance(reply, Reply) and reply.ok:
            return reply, data_in(reply)
        return reply, await step.look_up()

    async def _renewed(self, step: Step) -> Step | None:
        """A long roll outlasts a host's question. The yes holds for a new one on equal facts."""
        name = step.host.name
        asked = await step.host.call(step.request)
        if isinstance(asked, Reply):
            self._note(name, "declined", data_in(asked).get("message", asked.output))
            return None
        renewed = replace(step, private=asked.private)
        if (facts := step.about.get("facts")) and facts == renewed.about.get("facts"):
            return renewed
        self._waiting[name] = renewed
        self._note(name, "declined", f"The facts on {name} have changed since you confirmed.")
        return None

    def _conclude(
        self, name: str, reply: Reply | Question, operation: dict[str, Any] | None
    ) -> None:
        if operation and operation["state"] != "asked":
            self._outcomes[name] = HostOutcome.model_validate(operation | {"host": name})
        elif isinstance(reply, Failure):
            is_untouched = operation or reply.reason in ("unreachable", "unsupported", "denied")
            self._note(name, "declined" if is_untouched else "unknown", reply.output)
        else:
            self._note(name, "unknown", f"Lost sight of {name}. See its operations.")

    def _note(self, name: str, outcome: str, message: str) -> None:
        self._outcomes[name] = HostOutcome(host=name, outcome=outcome, message=message)

    def _tell(self, message: str) -> None:
        done = sum(each.outcome in SUCCEEDED for each in self._outcomes.values())
        self._invocation.on_progress(done, len(self._names), message)

    def _result(self, lead: str) -> RollResult:
        good = [it for it in self._outcomes.values() if it.outcome in SUCCEEDED]
        bad = [it for it in self._outcomes.values() if it.outcome not in SUCCEEDED]
        done, failed = [it.host for it in good], [it.host for it in bad if it.outcome != "declined"]
        untouched = [name for name in self._names if name not in (*done, *failed)]
        if bad and not lead:
            lead = f"The rolling restart stopped at {bad[0].host}."
        lists = {
            good[0].outcome.title() + " and healthy" if good else "": done,
            "Touched, and not known to be healthy": failed,
            "Not touched": untouched,
        }
        sentences = [
            lead or f"The rolling restart is done on {count(len(done), 'host')}.",
            *(it.message for it in bad[:3]),
            *(f"{title}: {', '.join(names)}." for title, names in lists.items() if names),
        ]
        return RollResult(
            outcome=next((it.outcome for it in (*bad, *good)), "declined"),
            message="\n".join(sentences),
            done=done,
            failed=failed,
            untouched=untouched,
            operations=[*bad, *good],
            last_log_lines=bad[0].last_log_lines if bad else [],
        )
