"""The Chat Completions API, as each provider really speaks it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from ops_assistant.agent.events import Usage
from ops_assistant.planners.model.exchange import Draft, DraftCall, Json, Message, Move, Prompt


class ChatCompletions:
    path = "/chat/completions"

    def __init__(self) -> None:
        self._fields: Json = {"stream_options": {"include_usage": True}}
        self._wants_reasoning_back = False

    def body(self, prompt: Prompt) -> Json:
        messages = [{"role": "system", "content": prompt.instructions}]
        messages += (each for message in prompt.messages for each in self._render(message))
        tools = [{"type": "function", "function": tool} for tool in prompt.tools]
        return {"messages": messages, **({"tools": tools} if tools else {}), **self._fields}

    def reader(self) -> "_Reader":
        return _Reader()

    def adapt(self, complaint: str, sent: Json) -> bool:
        if "stream_options" in complaint and "stream_options" in sent:
            self._fields.pop("stream_options", None)
        elif "reasoning_effort" in complaint and "reasoning_effort" not in sent:
            # Several OpenAI models call tools on this API only with their reasoning turned off.
            self._fields["reasoning_effort"] = "none"
        elif "reasoning_content" in complaint and any(
            each["role"] == "assistant" and "reasoning_content" not in each
            for each in sent["messages"]
        ):
            # DeepSeek wants it even on what the built-in planner wrote.
            self._wants_reasoning_back = True
        else:
            return False
        return True

    def _render(self, message: Message) -> Iterator[Json]:
        if isinstance(message, str):
            yield {"role": "user", "content": message}
            return
        said: Json = {"role": "assistant", "content": message.text}
        if self._wants_reasoning_back or "reasoning_content" in message.private:
            said["reasoning_content"] = message.private.get("reasoning_content", "")
        if message.results:
            said["tool_calls"] = list(_render_calls(message))
        yield said
        for call, output in message.results:
            yield {"role": "tool", "tool_call_id": call.id, "content": output}


def _render_calls(move: Move) -> Iterator[Json]:
    for (call, _), extra in zip_longest(move.results, move.private.get("extra_content", ())):
        function = {"name": call.name, "arguments": to_json(call.arguments).decode()}
        signed = {"extra_content": extra} if extra else {}
        yield {"id": call.id, "type": "function", "function": function, **signed}


# Any field may be absent or null at some provider.
class _Function(BaseModel):
    name: str | None = None
    arguments: str | Json | None = None


class _Fragment(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Json | None = None


class _Delta(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Fragment] | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None


@dataclass
class _Slot:
    """A call that is being put together."""

    call: DraftCall
    index: int | None
    extra_content: Json | None = None

    def matches(self, fragment: _Fragment) -> bool:
        same_id = not fragment.id or fragment.id == self.call.id or not self.call.name
        return same_id and (None in (fragment.index, self.index) or fragment.index == self.index)


class _Reader:
    def __init__(self) -> None:
        self.draft = Draft()
        self._slots: list[_Slot] = []

    def read(self, event: Json) -> bool:
        chunk = _Chunk.model_validate(event)
        if usage := chunk.usage:
            self.draft.usage = Usage(
                input_tokens=usage.prompt_tokens or 0, output_tokens=usage.completion_tokens or 0
            )
        choice = chunk.choices[0] if chunk.choices else _Choice()
        match choice.finish_reason:
            case "length":
                self.draft.ending = "cut_off"
            case "content_filter":
                self.draft.ending = "filtered"
            case reason if reason:
                self.draft.ending = self.draft.ending or "complete"
        return choice.delta is not None and self._add(choice.delta)

    def _add(self, delta: _Delta) -> bool:
        private = self.draft.private
        self.draft.text += (text := delta.content or delta.refusal or "")
        if (thought := delta.reasoning_content) is not None:
            private["reasoning_content"] = private.get("reasoning_content", "") + thought
        for fragment in delta.tool_calls or ():
            self._add_fragment(fragment)
        return bool(text or thought or delta.reasoning or delta.tool_calls)

    def _add_fragment(self, fragment: _Fragment) -> None:
        function = fragment.function or _Function()
        name, arguments = function.name or "", function.arguments or ""
        arguments = arguments if isinstance(arguments, str) else to_json(arguments).decode()
        slot = next((slot for slot in reversed(self._slots) if slot.matches(fragment)), None)
        if slot is None or _is_another_call(slot.call, name, arguments):
            slot = _Slot(DraftCall(), fragment.index)
            self._slots.append(slot)
            self.draft.add(slot.call)
        slot.call.id = slot.call.id or fragment.id or ""
        slot.call.name = slot.call.name or name
        slot.call.arguments += arguments
        if fragment.extra_content:
            slot.extra_content = fragment.extra_content
            self.draft.private["extra_content"] = [each.extra_content for each in self._slots]


def _is_another_call(call: DraftCall, name: str, arguments: str) -> bool:
    """Some servers give every call the same index and id. Others repeat the name in each piece."""
    if not (name and call.name):
        return False
    if name != call.name:
        return True
    try:
        return bool(arguments) and isinstance(from_json(call.arguments), dict)
    except ValueError:
        return False
