"""Calls in flight on one server.

A server on an older protocol asks its questions in the middle of a call. Such a call is held open
here while its turn pauses, so that to the agent both kinds of question look the same.
"""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from mcp import types

from ops_assistant.agent.turn import new_id
from ops_common.errors import UserError

Outcome = types.CallToolResult | types.InputRequiredResult

ANSWER_SECONDS = 300
HELD = "ops-assistant/held"


def answer_deadline() -> datetime:
    return datetime.now(UTC) + timedelta(seconds=ANSWER_SECONDS)


@dataclass
class _Call:
    task: asyncio.Task[Outcome]
    questions: asyncio.Queue[Outcome] = field(default_factory=asyncio.Queue)


class Calls:
    def __init__(self) -> None:
        self._running: list[_Call] = []
        self._held: dict[str, tuple[_Call, asyncio.Future[types.ElicitResult]]] = {}

    @property
    def in_flight(self) -> bool:
        return bool(self._running or self._held)

    async def start(self, request: Coroutine[Any, Any, Outcome], seconds: float) -> Outcome:
        return await self._follow(_Call(asyncio.create_task(request)), seconds)

    async def resume(self, ticket: str, answer: types.ElicitResult, seconds: float) -> Outcome:
        if ticket not in self._held:
            raise UserError("The server no longer waits for this answer. Ask again.")
        call, waiting = self._held.pop(ticket)
        waiting.set_result(answer)
        return await self._follow(call, seconds)

    async def on_question(
        self, context: object, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        # The protocol does not say which call is asking, and a guess could ask the wrong person.
        if len(self._running) != 1:
            return types.ElicitResult(action="cancel")
        call, ticket = self._running[0], new_id()
        answer: asyncio.Future[types.ElicitResult] = asyncio.get_running_loop().create_future()
        self._held[ticket] = (call, answer)
        question: types.InputRequests = {HELD: types.ElicitRequest(params=params)}
        call.questions.put_nowait(
            types.InputRequiredResult(input_requests=question, request_state=ticket)
        )
        try:
            await asyncio.wait([answer], timeout=ANSWER_SECONDS)
        finally:
            if self._held.pop(ticket, None):
                call.task.cancel()
        return answer.result() if answer.done() else types.ElicitResult(action="cancel")

    async def _follow(self, call: _Call, seconds: float) -> Outcome:
        """Until the call ends or asks. Raises `TimeoutError` after `seconds`."""
        asking = asyncio.create_task(call.questions.get())
        self._running.append(call)
        try:
            async with asyncio.timeout(seconds):
                await asyncio.wait([call.task, asking], return_when=asyncio.FIRST_COMPLETED)
        except BaseException:
            call.task.cancel()
            raise
        finally:
            self._running.remove(call)
            asking.cancel()
        return (call.task if call.task.done() else asking).result()
