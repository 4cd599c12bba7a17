"""Everything that can happen in a turn. A turn's state is its events and nothing else.

Events are stored, so a field may be added with a default, but not renamed or removed.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from ops_common.results import Finding

PlannerName = Literal["model", "built-in"]
EndReason = Literal[
    "answered", "step_limit", "time_limit", "repeating", "stopped", "interrupted", "failed"
]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class ToolCall(Frozen):
    id: str
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    problem: str | None = None
    """Why the call cannot run, such as arguments that were not JSON."""


class Usage(Frozen):
    input_tokens: int = 0
    output_tokens: int = 0


class TurnStarted(Frozen):
    type: Literal["turn_started"] = "turn_started"
    user: str
    text: str
    via: str = ""


class TextDelta(Frozen):
    type: Literal["text_delta"] = "text_delta"
    text: str


class StepPlanned(Frozen):
    """A planner's move. Its text replaces the deltas before it. With no calls, it is the answer."""

    type: Literal["step_planned"] = "step_planned"
    planner: PlannerName
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    describes: tuple[str, ...] = ()
    """The calls whose results the text only spells out, so that a page may draw them instead."""
    usage: Usage = Usage()
    private: dict[str, Any] = Field(default_factory=dict)
    """What the model's provider wants back in later requests."""


class ToolStarted(Frozen):
    type: Literal["tool_started"] = "tool_started"
    call: ToolCall
    parent_id: str | None = None
    """The call on whose behalf this one runs."""


class ToolProgress(Frozen):
    type: Literal["tool_progress"] = "tool_progress"
    call_id: str
    message: str | None
    progress: float
    total: float | None
    partial: str | None = None
    """The result so far, as JSON, while some hosts have yet to answer."""


class ToolFinished(Frozen):
    type: Literal["tool_finished"] = "tool_finished"
    call_id: str
    name: str
    host: str | None
    ok: bool
    seconds: float
    output: str
    """What the planner is given: JSON if `structured`, else text."""
    structured: bool

    @property
    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = from_json(self.output) if self.structured else {}
        return data


class ResultShortened(Frozen):
    """From here on the model sees this in place of the call's output, to fit its context."""

    type: Literal["result_shortened"] = "result_shortened"
    call_id: str
    output: str


class ConfirmationAsked(Frozen):
    """A server's question to the person. The call waits until it is answered."""

    type: Literal["confirmation_asked"] = "confirmation_asked"
    confirmation_id: str
    call_id: str
    host: str
    summary: str
    form: dict[str, Any]
    """The JSON schema of the answer."""
    expires_at: datetime | None
    private: dict[str, Any]
    """What the server wants back with the answer."""


class ConfirmationAnswered(Frozen):
    type: Literal["confirmation_answered"] = "confirmation_answered"
    confirmation_id: str
    action: Literal["accept", "decline", "cancel"]
    content: dict[str, Any] = Field(default_factory=dict)


class Notice(Frozen):
    """Something the person should know about the answer, such as a server that was down."""

    type: Literal["notice"] = "notice"
    text: str


class TurnPaused(Frozen):
    type: Literal["turn_paused"] = "turn_paused"


class TurnEnded(Frozen):
    type: Literal["turn_ended"] = "turn_ended"
    reason: EndReason
    answer: str
    """Markdown."""
    planner: PlannerName
    findings: tuple[Finding, ...] = ()
    usage: Usage = Usage()


Event = Annotated[
    TurnStarted
    | TextDelta
    | StepPlanned
    | ToolStarted
    | ToolProgress
    | ToolFinished
    | ResultShortened
    | ConfirmationAsked
    | ConfirmationAnswered
    | Notice
    | TurnPaused
    | TurnEnded,
    Field(discriminator="type"),
]
