"""Turns what a model wrote into text and calls that the loop can rely on."""

import re
from collections.abc import Iterator

from pydantic_core import from_json

from ops_assistant.agent.events import ToolCall
from ops_assistant.agent.tools import check_arguments
from ops_assistant.agent.turn import new_id
from ops_assistant.planners.model.exchange import Draft, DraftCall, Json, ModelError
from ops_common.errors import UserError
from ops_common.text import clip

# A server that has no parser for a model's reasoning leaves it in the text.
_THOUGHTS = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)
_USABLE_ID = re.compile(r"[\w.:-]{1,200}", re.ASCII)


def checked_text(draft: Draft) -> str:
    if draft.ending == "filtered":
        raise ModelError("The provider's content filter stopped the model's reply.")
    text = _THOUGHTS.sub("", draft.text).strip()
    if not (text or draft.calls):
        raise ModelError("The model's reply was empty.")
    return text


def checked_calls(draft: Draft, taken: set[str]) -> Iterator[ToolCall]:
    """Each gets an id that is not `taken`, and a faulty one says what is wrong with it."""
    for call in draft.calls:
        usable = call.id not in taken and _USABLE_ID.fullmatch(call.id)
        taken.add(call_id := call.id if usable else f"call_{new_id()}")
        name = clip(call.name, 200)
        try:
            yield ToolCall(id=call_id, name=name, arguments=_arguments(call, draft))
        except (ValueError, UserError) as error:
            problem = f"Not run: {str(error).rstrip('.')}. Call it again."
            yield ToolCall(id=call_id, name=name, problem=problem)


def _arguments(call: DraftCall, draft: Draft) -> Json:
    if draft.ending == "cut_off":
        raise ValueError("your reply reached the length limit")
    try:
        arguments = from_json(call.arguments.strip() or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(f"the arguments are not valid JSON ({error})") from None
    if not isinstance(arguments, dict | None):
        raise ValueError("the arguments must be a JSON object")
    check_arguments(arguments := arguments or {})
    return arguments
