"""Runs a turn's tool calls and reports each as events."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from pydantic import BaseModel

from ops_assistant.agent.events import (
    ConfirmationAsked,
    ToolCall,
    ToolFinished,
    ToolProgress,
    ToolStarted,
)
from ops_assistant.agent.tools import Invocation, Question, Reply, Tool, Toolbox
from ops_assistant.agent.turn import Turn, new_id
from ops_common.errors import UserError
from ops_common.identity import Caller


class CallTool(Protocol):
    async def __call__(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """The tool's structured result. Raises `UserError` if it fails."""


@dataclass(frozen=True)
class Procedure:
    """A tool of the hub's own, made of calls to other tools under the caller's rights."""

    tool: Tool
    run: Callable[[CallTool, dict[str, Any]], Awaitable[BaseModel]]


@dataclass(frozen=True)
class CallRunner:
    turn: Turn
    caller: Caller
    toolbox: Toolbox
    procedures: Mapping[str, Procedure]

    async def run_all(self, calls: Sequence[ToolCall]) -> None:
        async with asyncio.TaskGroup() as group:
            for call in calls:
                group.create_task(self._run(call))

    async def _run(self, call: ToolCall, parent_id: str | None = None) -> ToolFinished | None:
        answer = self.turn.answer_for(call)
        if answer is None:
            self.turn.emit(ToolStarted(call=call, parent_id=parent_id))
        started = time.monotonic()
        try:
            outcome = await self._invoke(call)
        except asyncio.CancelledError:
            # A server finishes a confirmed action whether or not anyone still listens.
            text = "No longer followed. It may still finish." if answer else "Cut short."
            self._finish(call, Reply(text, ok=False), started)
            raise
        if isinstance(outcome, Reply):
            return self._finish(call, outcome, started)
        if parent_id:
            return self._finish(call, Reply(f"{call.name} needs an answer.", ok=False), started)
        question = ConfirmationAsked(confirmation_id=new_id(), call_id=call.id, **asdict(outcome))
        self.turn.emit(question)
        return None

    async def _invoke(self, call: ToolCall) -> Reply | Question:
        if call.problem:
            return Reply(call.problem, ok=False)
        if procedure := self.procedures.get(call.name):
            return await self._follow(procedure, call)

        def on_progress(progress: float, total: float | None, message: str | None) -> None:
            event = ToolProgress(call_id=call.id, message=message, progress=progress, total=total)
            self.turn.emit(event)

        answer = self.turn.answer_for(call)
        return await self.toolbox.invoke(
            Invocation(
                self.caller, call.name, call.arguments, answer, on_progress, self.turn.notice
            )
        )

    async def _follow(self, procedure: Procedure, parent: ToolCall) -> Reply:
        async def call_tool(tool: str, /, **arguments: Any) -> dict[str, Any]:
            call = ToolCall(id=new_id(), name=tool, arguments=arguments)
            result = await self._run(call, parent.id)
            assert result is not None
            if not result.ok:
                raise UserError(result.output)
            return result.data

        try:
            result = await procedure.run(call_tool, parent.arguments)
        except UserError as error:
            return Reply(str(error), ok=False)
        return Reply(result.model_dump_json(), ok=True, structured=True)

    def _finish(self, call: ToolCall, reply: Reply, started: float) -> ToolFinished:
        seconds = round(time.monotonic() - started, 3)
        result = ToolFinished(call_id=call.id, name=call.name, seconds=seconds, **asdict(reply))
        self.turn.emit(result)
        return result
