"""Asks the model for a turn's next step, and trusts nothing about the reply's form."""

import re
from collections.abc import Iterator, Sequence

from pydantic_core import from_json

from ops_assistant.agent.events import ResultShortened, StepPlanned, ToolCall
from ops_assistant.agent.tools import Tool
from ops_assistant.agent.turn import Turn, new_id
from ops_assistant.planners.model import budget, catalogue
from ops_assistant.planners.model.deltas import streaming_into
from ops_assistant.planners.model.endpoint import Endpoint
from ops_assistant.planners.model.exchange import Draft, DraftCall, ModelError, Move, Prompt
from ops_assistant.planners.model.instructions import instructions
from ops_assistant.planners.model.refusals import PromptTooLongError
from ops_assistant.planners.model.tokens import estimate
from ops_common.results import clip
from ops_common.settings.model import ModelSettings

MAX_CALLS_PER_STEP = 32
MAX_OVERFLOWS = 4
ANSWER_SHARE = 1 / 8
TOOL_SHARE = 0.4

# A server that has no parser for a model's reasoning leaves it in the text.
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class ModelPlanner:
    def __init__(self, settings: ModelSettings) -> None:
        self.endpoint = Endpoint(settings)
        self._identity = f"{settings.api} {settings.name}"
        self._room = _prompt_room(settings.context_tokens)

    async def plan(self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]) -> StepPlanned:
        """Raises `ModelError` if the model gives no usable step."""
        draft = await self._ask(turn, earlier, tools)
        text = _THOUGHTS.sub("", draft.text).strip()
        if draft.ending == "filtered":
            raise ModelError("The provider's content filter stopped the model's reply.")
        if not (text or draft.calls):
            raise ModelError("The model's reply was empty.")
        if len(draft.calls) > MAX_CALLS_PER_STEP:
            raise ModelError(f"The model asked for {len(draft.calls)} calls at once.")
        if draft.ending == "cut_off" and not draft.calls:
            turn.notice("The model reached its length limit, so this answer is incomplete.")
        return StepPlanned(
            planner="model",
            text=text,
            calls=tuple(_checked_calls(draft, [*earlier, turn])),
            usage=draft.usage,
            private={self._identity: draft.private} if draft.private else {},
        )

    async def _ask(self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]) -> Draft:
        room = self._room
        for _ in range(MAX_OVERFLOWS):
            system, offered = instructions(), catalogue.offer(tools, turn, int(room * TOOL_SHARE))
            fixed = estimate(system) + catalogue.size(offered)
            messages = budget.fit(turn, earlier, room - fixed, self._identity)
            prompt = Prompt(system, offered, messages)
            _record_shortening(turn, prompt)
            try:
                with streaming_into(turn) as write:
                    draft = await self.endpoint.complete(prompt, write)
            except PromptTooLongError as error:
                sent = fixed + budget.cost(messages)
                window = _prompt_room(error.window_tokens or 0)
                room = window if 0 < window < sent * 0.9 else sent * 2 // 3
            else:
                # Later requests start from a size that worked.
                self._room = min(self._room, room)
                return draft
        raise PromptTooLongError


def _prompt_room(context_tokens: int) -> int:
    return int(context_tokens * (1 - ANSWER_SHARE))


def _record_shortening(turn: Turn, prompt: Prompt) -> None:
    """People can open a call to see exactly what the model saw."""
    seen = {call.id: budget.as_text(result) for call, result in turn.evidence}
    seen |= {event.call_id: event.output for event in turn.of(ResultShortened)}
    for message in prompt.messages:
        for call, output in message.results if isinstance(message, Move) else ():
            if seen.get(call.id, output) != output:
                turn.emit(ResultShortened(call_id=call.id, output=output))


def _checked_calls(draft: Draft, turns: Sequence[Turn]) -> Iterator[ToolCall]:
    taken = {call.id for turn in turns for call in turn.calls} if draft.calls else set()
    for call in draft.calls:
        usable = call.id not in taken and re.fullmatch(r"[\w.:-]{1,200}", call.id, re.ASCII)
        taken.add(call_id := call.id if usable else f"call_{new_id()}")
        name = clip(call.name, 200)
        try:
            yield ToolCall(id=call_id, name=name, arguments=_arguments(call, draft))
        except ValueError as error:
            yield ToolCall(id=call_id, name=name, problem=f"Not run: {error}. Call it again.")


def _arguments(call: DraftCall, draft: Draft) -> dict[str, object]:
    if draft.ending == "cut_off":
        raise ValueError("your reply reached the length limit")
    try:
        arguments = from_json(call.arguments.strip() or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(f"the arguments are not valid JSON ({error})") from None
    if not isinstance(arguments, dict | None):
        raise ValueError("the arguments must be a JSON object")
    return arguments or {}
