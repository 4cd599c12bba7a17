"""The loop: plan a step, run its calls, repeat until there is an answer or a question."""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import structlog
from opentelemetry import trace

from ops_assistant import metrics
from ops_assistant.agent.calls import CallRunner
from ops_assistant.agent.events import EndReason, StepPlanned, TurnPaused
from ops_assistant.agent.tools import Tool, Toolbox
from ops_assistant.agent.turn import Turn
from ops_common.identity import Caller
from ops_common.settings.agent import AgentSettings

MAX_REPEATS = 3

LIMIT_NOTICES: dict[EndReason, str] = {
    "step_limit": "The step limit was reached, so this answer uses the evidence so far.",
    "time_limit": "The time limit was reached, so this answer uses the evidence so far.",
    "repeating": "The same call kept repeating, so this answer uses the evidence so far.",
}

log = structlog.get_logger()
tracer = trace.get_tracer("ops-assistant")


class Planner(Protocol):
    async def plan(self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]) -> StepPlanned:
        """Choose the next calls, or answer. May emit text deltas and notices on the way."""

    def conclude(self, turn: Turn) -> StepPlanned:
        """Answer at once from the evidence so far."""


@dataclass(frozen=True)
class Agent:
    planner: Planner
    toolbox: Toolbox
    limits: AgentSettings = field(default_factory=AgentSettings)

    async def advance(self, turn: Turn, caller: Caller, earlier: Sequence[Turn] = ()) -> None:
        """Run `turn` until it ends or pauses. After a person answers, call this again."""
        with (
            structlog.contextvars.bound_contextvars(turn=turn.id, user=caller.user),
            tracer.start_as_current_span("turn", attributes={"ops_assistant.turn": turn.id}),
            metrics.RUNNING_TURNS.track_inprogress(),
            metrics.TURN_SECONDS.time(),
        ):
            try:
                await self._advance(turn, caller, earlier)
            except Exception:
                log.exception("turn failed")
                turn.end("failed", f"The assistant failed. Its log has the cause: turn {turn.id}.")

    async def _advance(self, turn: Turn, caller: Caller, earlier: Sequence[Turn]) -> None:
        runner = CallRunner(turn, caller, self.toolbox)
        # Outside the time limit: a confirmed restart is watched to its end.
        await runner.run_all(turn.runnable_calls)
        try:
            async with asyncio.timeout(self.limits.max_seconds):
                reason = await self._take_steps(runner, earlier)
        except TimeoutError:
            reason = "time_limit"
        if turn.open_confirmations:
            turn.emit(TurnPaused())
            return
        if reason in LIMIT_NOTICES:
            turn.notice(LIMIT_NOTICES[reason])
            turn.emit(self.planner.conclude(turn))
        turn.end(reason, turn.steps[-1].text)
        log.info("turn ended", reason=reason, calls=len(turn.calls))

    async def _take_steps(self, runner: CallRunner, earlier: Sequence[Turn]) -> EndReason:
        turn = runner.turn
        tools = await self.toolbox.tools(runner.caller, turn.notice)
        while not turn.open_confirmations:
            if len(turn.steps) >= self.limits.max_steps:
                return "step_limit"
            if _is_repeating(turn):
                return "repeating"
            step = await self._plan(turn, earlier, tools)
            turn.emit(step)
            if not step.calls:
                break
            await runner.run_all(step.calls)
        return "answered"

    async def _plan(
        self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]
    ) -> StepPlanned:
        with tracer.start_as_current_span("plan") as span:
            step = await self.planner.plan(turn, earlier, tools)
            span.set_attribute("ops_assistant.planner", step.planner)
            for name, tokens in step.usage:
                span.set_attribute(f"gen_ai.usage.{name}", tokens)
                metrics.TOKENS.labels(name.removesuffix("_tokens")).inc(tokens)
            return step


def _is_repeating(turn: Turn) -> bool:
    calls = Counter((call.name, json.dumps(call.arguments, sort_keys=True)) for call in turn.calls)
    return max(calls.values(), default=0) >= MAX_REPEATS
