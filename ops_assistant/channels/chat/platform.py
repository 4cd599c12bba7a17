"""What a chat platform tells the bot, and what the bot needs from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol

from pydantic import Field

from ops_assistant.agent.events import Frozen
from ops_assistant.channels.chat.markup import Dialect


class Place(Frozen):
    channel: str
    thread: str | None = None


class Confirm(Frozen):
    """Answers a server's question in the conversation of the person who was asked."""

    do: Literal["confirm"] = "confirm"
    conversation_id: str
    confirmation_id: str
    yes: bool


class Decide(Frozen):
    """Approves or rejects a pending operation."""

    do: Literal["decide"] = "decide"
    host: str
    operation_id: str
    yes: bool


class Restart(Frozen):
    """Asks for a restart, as if the person had typed it."""

    do: Literal["restart"] = "restart"
    host: str
    service: str
    reason: str


# A button grants nothing: its action runs with the rights of whoever clicks.
Action = Annotated[Confirm | Decide | Restart, Field(discriminator="do")]


@dataclass(frozen=True)
class Button:
    label: str
    action: Action
    style: Literal["danger"] | None = None


class Said(Frozen):
    person: str
    """The platform's id. Anyone can take another's display name."""
    place: Place
    message_id: str | None
    """None for a slash command, which leaves no message."""
    text: str


class Clicked(Frozen):
    person: str
    place: Place
    message_id: str
    action: Action


class RefusedError(Exception):
    """The platform will not take this call, now or later."""


class UnavailableError(Exception):
    def __init__(self, problem: str, retry_after: float | None = None) -> None:
        super().__init__(problem)
        self.retry_after = retry_after


class Platform(Protocol):
    """Text arrives rendered in `dialect`. A call raises `RefusedError` or `UnavailableError`."""

    name: str
    """Its section in the settings, and a caller's `via`."""
    dialect: Dialect
    users: Mapping[str, str]
    alerts_channel: str | None

    async def post(self, place: Place, text: str, buttons: Sequence[Button]) -> str:
        """Returns the new message's id."""

    async def update(
        self, place: Place, message_id: str, text: str, buttons: Sequence[Button]
    ) -> None: ...

    async def whisper(self, place: Place, person: str, text: str) -> None:
        """Show `text` to `person` alone."""

    async def direct_channel(self, person: str) -> str: ...

    async def thread_of(self, place: Place, message_id: str) -> Place:
        """Where a reply to the message goes."""


def error_for(status: int, headers: Mapping[str, str], problem: str) -> Exception:
    if status != 429 and status < 500:
        return RefusedError(problem)
    seconds = headers.get("retry-after", "")
    return UnavailableError(problem, int(seconds) if seconds.isdecimal() else None)
