"""The Responses API. Nothing is stored with the provider, so reasoning travels encrypted."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_json

from ops_assistant.agent.events import Usage
from ops_assistant.planners.model.exchange import Draft, DraftCall, Json, Message, Move, Prompt


class Responses:
    path = "/responses"

    def __init__(self) -> None:
        self._fields: Json = {"store": False, "include": ["reasoning.encrypted_content"]}

    def body(self, prompt: Prompt) -> Json:
        # Strict is the default here, and would make every optional argument required.
        tools = [{"type": "function", "strict": False, **tool} for tool in prompt.tools]
        return {
            "instructions": prompt.instructions,
            "input": [item for message in prompt.messages for item in _render(message)],
            **({"tools": tools} if tools else {}),
            **self._fields,
        }

    def reader(self) -> "_Reader":
        return _Reader()

    def adapt(self, complaint: str, sent: Json) -> bool:
        # A model that does not reason refuses to be asked for its reasoning.
        if refused := "encrypted" in complaint and "include" in sent:
            self._fields.pop("include", None)
        return refused


def _render(message: Message) -> Iterator[Json]:
    if isinstance(message, str):
        yield {"role": "user", "content": message}
        return
    calls = (
        {"call_id": call.id, "name": call.name, "arguments": to_json(call.arguments).decode()}
        for call, _ in message.results
    )
    # A model's own items go back in their order, since reasoning is tied to what followed it.
    for item in message.private.get("items") or _plain_items(message):
        yield item | next(calls) if item.get("type") == "function_call" else item
    for call, output in message.results:
        yield {"type": "function_call_output", "call_id": call.id, "output": output}


def _plain_items(move: Move) -> list[Json]:
    said = [{"role": "assistant", "content": move.text}] if move.text else []
    return said + [{"type": "function_call"}] * len(move.results)


class _Item(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str
    call_id: str | None = None
    name: str | None = None
    arguments: str | None = None
    encrypted_content: str | None = None


class _Response(BaseModel):
    usage: Usage | None = None
    incomplete_details: Json | None = None


class _Event(BaseModel):
    type: str = ""
    delta: str | None = None
    item: _Item | None = None
    response: _Response | None = None


class _Reader:
    def __init__(self) -> None:
        self.draft = Draft()

    def read(self, event: Json) -> bool:
        draft = self.draft
        match parsed := _Event.model_validate(event):
            case _Event(type="response.output_text.delta" | "response.refusal.delta"):
                draft.text += parsed.delta or ""
            case _Event(type="response.output_item.added", item=_Item() as item):
                draft.thinking_unseen = item.type == "reasoning"
            case _Event(type="response.output_item.done", item=_Item() as item):
                self._keep(item)
            case _Event(type="response.completed", response=_Response() as response):
                draft.ending, draft.usage = "complete", response.usage or Usage()
            case _Event(type="response.incomplete", response=_Response() as response):
                filtered = (response.incomplete_details or {}).get("reason") == "content_filter"
                draft.ending = "filtered" if filtered else "cut_off"
                draft.usage = response.usage or Usage()
        return bool(parsed.delta or parsed.item)

    def _keep(self, item: _Item) -> None:
        self.draft.thinking_unseen = False
        if item.type == "function_call":
            call = DraftCall(item.call_id or "", item.name or "", item.arguments or "")
            self.draft.add(call)
        # Reasoning without its content could only be looked up in the provider's store.
        if item.type != "reasoning" or item.encrypted_content:
            self.draft.private.setdefault("items", []).append(item.model_dump(exclude_none=True))
