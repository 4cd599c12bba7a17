"""Asks the model for a turn's next step."""

from collections.abc import Sequence

from ops_assistant.agent.events import ResultShortened, StepPlanned
from ops_assistant.agent.tools import Tool
from ops_assistant.agent.turn import Turn
from ops_assistant.planners.model import budget, catalogue, transcript
from ops_assistant.planners.model.deltas import streaming_into
from ops_assistant.planners.model.endpoint import Endpoint
from ops_assistant.planners.model.exchange import Draft, Move, Prompt
from ops_assistant.planners.model.instructions import instructions
from ops_assistant.planners.model.refusals import PromptTooLongError
from ops_assistant.planners.model.reply import checked_calls, checked_text
from ops_assistant.planners.model.tokens import dropped_text, estimate, prompt_room
from ops_common.settings.model import ModelSettings

MAX_OVERFLOWS = 5
TOOL_SHARE = 0.4


class ModelPlanner:
    def __init__(self, settings: ModelSettings) -> None:
        self.endpoint = Endpoint(settings)
        self._identity = f"{settings.api} {settings.name}"
        self._budget = budget.Budget(self._identity)
        self._room = prompt_room(settings.context_tokens)

    async def plan(self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]) -> StepPlanned:
        """Raises `ModelError` if the model gives no usable step."""
        draft = await self._ask(turn, earlier, tools)
        text = checked_text(draft)
        if draft.ending == "cut_off" and not draft.calls:
            turn.notice("The model reached its length limit, so this answer is incomplete.")
        taken = {call.id for each in (*earlier, turn) for call in each.calls}
        return StepPlanned(
            planner="model",
            text=text,
            calls=tuple(checked_calls(draft, taken)),
            usage=draft.usage,
            private={self._identity: draft.private} if draft.private else {},
        )

    async def _ask(self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]) -> Draft:
        room = self._room
        for _ in range(MAX_OVERFLOWS):
            system, offered = instructions(), catalogue.offer(tools, turn, int(room * TOOL_SHARE))
            fixed = estimate(system) + estimate(offered)
            prompt = Prompt(system, offered, self._budget.fit(turn, earlier, room - fixed))
            _record_shortening(turn, prompt)
            try:
                with streaming_into(turn) as write:
                    draft = await self.endpoint.complete(prompt, write)
            except PromptTooLongError as error:
                sent = fixed + budget.cost(prompt.messages)
                window = prompt_room(error.window_tokens or 0)
                room = window if 0 < window < sent * 0.9 else sent * 2 // 3
                continue
            self._room = min(self._room, room)  # Later requests start from a size that worked.
            if warning := dropped_text(prompt, draft.usage):
                turn.notice(warning)
            return draft
        raise PromptTooLongError


def _record_shortening(turn: Turn, prompt: Prompt) -> None:
    """People can open a call to see exactly what the model saw."""
    seen = {call.id: transcript.as_text(result) for call, result in turn.evidence}
    seen |= {event.call_id: event.output for event in turn.of(ResultShortened)}
    for message in prompt.messages:
        for call, output in message.results if isinstance(message, Move) else ():
            if seen.get(call.id, output) != output:
                turn.emit(ResultShortened(call_id=call.id, output=output))
