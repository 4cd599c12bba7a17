"""Runs a turn's tool calls and reports each as events."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ops_assistant.agent.events import (
    ConfirmationAsked,
    ToolCall,
    ToolFinished,
    ToolProgress,
    ToolStarted,
)
from ops_assistant.agent.tools import Invocation, Question, Reply, Run, Toolbox
from ops_assistant.agent.turn import Turn, new_id
from ops_common.identity import Caller


@dataclass(frozen=True)
class CallRunner:
    turn: Turn
    caller: Caller
    toolbox: Toolbox

    async def run_all(self, calls: Sequence[ToolCall]) -> None:
        async with asyncio.TaskGroup() as group:
            for call in calls:
                group.create_task(self._run(call, self.toolbox.invoke))

    async def _run(
        self, call: ToolCall, run: Run, parent_id: str | None = None
    ) -> Reply | Question:
        answer = self.turn.answer_for(call)
        if answer is None:
            self.turn.emit(ToolStarted(call=call, parent_id=parent_id))
        started = time.monotonic()
        try:
            outcome = (
                Reply(call.problem, False) if call.problem else await run(self._invocation(call))
            )
        except asyncio.CancelledError:
            # A server finishes a confirmed action whether or not anyone still listens.
            text = "No longer followed. It may still finish." if answer else "Cut short."
            self._finish(call, Reply(text, ok=False), started)
            raise
        if isinstance(outcome, Reply):
            self._finish(call, outcome, started)
        else:
            self.turn.emit(
                ConfirmationAsked(confirmation_id=new_id(), call_id=call.id, **asdict(outcome))
            )
        return outcome

    def _invocation(self, call: ToolCall) -> Invocation:
        def on_progress(
            done: float, total: float | None, message: str | None, partial: str | None = None
        ) -> None:
            self.turn.emit(
                ToolProgress(
                    call_id=call.id, message=message, progress=done, total=total, partial=partial
                )
            )

        async def nest(inner: Invocation, run: Run) -> Reply | Question:
            step = ToolCall(id=new_id(), name=inner.name, arguments=inner.arguments)
            return await self._run(step, run, call.id)

        answer = self.turn.answer_for(call)
        return Invocation(
            self.caller, call.name, call.arguments, answer, on_progress, self.turn.notice, nest
        )

    def _finish(self, call: ToolCall, reply: Reply, started: float) -> None:
        seconds = round(time.monotonic() - started, 3)
        self.turn.emit(
            ToolFinished(call_id=call.id, name=call.name, seconds=seconds, **asdict(reply))
        )
