"""What goes to a model and what comes back, in terms that belong to neither API."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ops_assistant.agent.events import ToolCall, Usage
from ops_common.errors import UserError

Json = dict[str, Any]

MAX_CALLS = 32


class ModelError(UserError):
    pass


@dataclass(frozen=True)
class Move:
    """One message of the assistant's. Each call holds its result, so neither can go alone."""

    text: str
    results: Sequence[tuple[ToolCall, str]] = ()
    private: Json = field(default_factory=dict)


Message = str | Move
"""A plain string is what the person said."""


@dataclass(frozen=True)
class Prompt:
    instructions: str
    tools: Sequence[Json]
    messages: Sequence[Message]


@dataclass
class DraftCall:
    """A call as the model wrote it."""

    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class Draft:
    """A reply as it streams in."""

    text: str = ""
    calls: list[DraftCall] = field(default_factory=list)
    private: Json = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    ending: Literal["complete", "cut_off", "filtered"] | None = None
    thinking_unseen: bool = False
    """The model has said that it is reasoning, and will be silent until it is done."""

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(call.arguments) for call in self.calls)

    def add(self, call: DraftCall) -> None:
        if len(self.calls) == MAX_CALLS:
            raise ModelError(f"The model asked for more than {MAX_CALLS} calls at once.")
        self.calls.append(call)


class Reader(Protocol):
    draft: Draft

    def read(self, event: Json) -> bool:
        """Add a stream's event to the draft. False if it held nothing, like a keep-alive."""


class Dialect(Protocol):
    path: str

    def body(self, prompt: Prompt) -> Json: ...

    def reader(self) -> Reader: ...

    def adapt(self, complaint: str, sent: Json) -> bool:
        """Learn from a refused request. True if the next body will differ from `sent`."""
